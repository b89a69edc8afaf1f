add_executable(insert_worker worker.c)
target_link_libraries(insert_worker PRIVATE sdbshard Threads::Threads)
set_target_properties(insert_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

sdbs_python_test(inserts)
set_tests_properties(faults.inserts PROPERTIES PROCESSORS 2)
sdbs_mark_slow(faults.inserts)

add_executable(split_worker
  split_worker/change.c split_worker/history.c split_worker/lane.c split_worker/main.c
  split_worker/question.c split_worker/way_bulk.c split_worker/way_calls.c split_worker/way_loop.c
  split_worker/way_walks.c)
target_include_directories(split_worker PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(split_worker PRIVATE sdbshard Threads::Threads)
set_target_properties(split_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

sdbs_python_test(checker)
sdbs_python_test(splits)
# It is the longest test, so ctest should start it first.
set_tests_properties(faults.splits PROPERTIES TIMEOUT 1800 PROCESSORS 2 COST 30)

sdbs_mark_threaded(faults.inserts faults.splits)
