add_library(mock_test_client STATIC client.c)
target_include_directories(mock_test_client PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(mock_test_client PUBLIC
  sdbshard_mock CURL::libcurl OpenSSL::Crypto PkgConfig::CMOCKA Threads::Threads)

foreach(topic control script)
  sdbs_c_test(${topic} mock_test_client)
endforeach()

foreach(topic pace routes stale stalls)
  sdbs_python_test(${topic})
endforeach()

sdbs_c_test(data_lock mock_test_client)
foreach(topic data select select_cases select_model)
  sdbs_python_test(${topic})
endforeach()

foreach(topic auth boto3 domains faults http program reads writes)
  sdbs_python_test(${topic})
endforeach()

# Built here rather than in examples/, which must not need cmocka.
add_executable(mock_test ${PROJECT_SOURCE_DIR}/examples/mock_test.c)
target_link_libraries(mock_test PRIVATE sdbshard::sdbshard sdbshard_mock PkgConfig::CMOCKA)
set_target_properties(mock_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME mock.example COMMAND mock_test)
sdbs_set_test_properties(mock.example)

add_executable(accounts_test ${PROJECT_SOURCE_DIR}/examples/accounts_test.c
                             ${PROJECT_SOURCE_DIR}/examples/accounts.c)
target_link_libraries(accounts_test PRIVATE sdbshard::sdbshard sdbshard_mock PkgConfig::CMOCKA)
set_target_properties(accounts_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME mock.accounts_example COMMAND accounts_test)
sdbs_set_test_properties(mock.accounts_example)

sdbs_mark_threaded(mock.control)

sdbs_mark_costly(mock.select_model)
