# Every build compiles the targets, so that they keep up with the code and clang-tidy sees them.
# Only one with libFuzzer's instrumentation, as ./run fuzz makes, links them.
set(parsers reply select id layout cursor profile mock_request gateway_request)

add_library(fuzz_needs INTERFACE)
target_include_directories(fuzz_needs INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/mock-server/src)
target_compile_definitions(fuzz_needs INTERFACE _GNU_SOURCE)
target_link_libraries(fuzz_needs INTERFACE sdbshard sdbshard_mock OpenSSL::Crypto)

if(NOT SDBS_SANITIZE MATCHES fuzzer-no-link)
  list(TRANSFORM parsers REPLACE ".+" "fuzz_\\0.c" OUTPUT_VARIABLE sources)
  add_library(fuzz_objects OBJECT ${sources})
  target_link_libraries(fuzz_objects PRIVATE fuzz_needs)
  return()
endif()

add_custom_target(fuzzers)
foreach(parser ${parsers})
  add_executable(fuzz_${parser} fuzz_${parser}.c)
  target_link_libraries(fuzz_${parser} PRIVATE fuzz_needs)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${parser})
endforeach()
target_link_libraries(fuzz_gateway_request PRIVATE sdbshard_gateway_relay)
foreach(server mock gateway)
  target_link_options(fuzz_${server}_request PRIVATE LINKER:--wrap=sdbs__server_authenticate)
endforeach()
