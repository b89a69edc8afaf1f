# Takes the place of the old release's tests/integration/CMakeLists.txt, which links statically.
add_library(integration_fixture OBJECT fixture.c random_query.c ${SDBS_COMPAT_DIR}/select_case.c)
# test_keys.c includes a header of src/.
target_include_directories(integration_fixture PUBLIC
  ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(integration_fixture PUBLIC
  sdbshard_shared sdbshard_mock_shared PkgConfig::CMOCKA Threads::Threads)

add_custom_target(compat_programs)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${sources})
  string(REGEX REPLACE "^test_(.+)\\.c$" "\\1" topic ${source})
  sdbs_c_test(${topic} integration_fixture)
  add_dependencies(compat_programs test_integration_${topic})
endforeach()

add_dependencies(compat_programs sdbshard_cli insert_worker split_worker users pictures)
if(TARGET libuv)
  add_dependencies(compat_programs libuv)
endif()
