# The old release's programs would lack a sanitizer's run-time library.
if(SDBS_SANITIZE)
  return()
endif()

# Never built here: it gives clang-tidy the flags for this file.
add_library(compat_sources OBJECT EXCLUDE_FROM_ALL select_case.c)
target_link_libraries(compat_sources PRIVATE PkgConfig::CMOCKA)
target_include_directories(compat_sources PRIVATE ${PROJECT_SOURCE_DIR}/tests)

add_test(NAME compat.build COMMAND ${SDBS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/build_old_release.py)
sdbs_set_test_properties(compat.build)
set_tests_properties(compat.build PROPERTIES FIXTURES_SETUP old_release)

set(tests "")
foreach(topic abi abi_rules integration cli mixed_inserts mixed_splits mixed_restores)
  sdbs_python_test(${topic})
  list(APPEND tests compat.${topic})
endforeach()
set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED old_release)

sdbs_mark_slow(compat.build ${tests})
set_property(TEST compat.build ${tests} APPEND PROPERTY ENVIRONMENT
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/faults
  CC=${CMAKE_C_COMPILER} SDBS_CMAKE=${CMAKE_COMMAND} SDBS_VERSION=${PROJECT_VERSION})
set_tests_properties(compat.build compat.integration compat.cli
                     compat.mixed_inserts compat.mixed_splits PROPERTIES PROCESSORS 2)
