add_executable(insert_worker worker.c)
target_link_libraries(insert_worker PRIVATE sdbshard Threads::Threads)
set_target_properties(insert_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

sdbs_python_test(inserts)
set_tests_properties(faults.inserts PROPERTIES TIMEOUT 1800 PROCESSORS 2)
