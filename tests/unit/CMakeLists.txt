# These call internal functions, which only the static library offers.
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(unit_subject INTERFACE)
target_include_directories(unit_subject INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(unit_subject INTERFACE sdbshard OpenSSL::Crypto)

foreach(topic active attrs endpoint form id layout options plan query shard reply server_clock sign tag text
              timer xml)
  sdbs_c_test(${topic} unit_subject)
endforeach()
sdbs_c_test(ini unit_subject)
sdbs_c_test(profile unit_subject)
sdbs_c_test(sign_vectors unit_subject PkgConfig::JANSSON)
sdbs_c_test(codec unit_subject)
sdbs_c_test(pieces unit_subject)
sdbs_c_test(trie unit_subject)
sdbs_c_test(rate_limit unit_subject)
sdbs_c_test(socket_budget unit_subject)

sdbs_c_test(no_jansson sdbshard_base)
target_sources(test_unit_no_jansson PRIVATE ${PROJECT_SOURCE_DIR}/src/backup/no_jansson.c)
