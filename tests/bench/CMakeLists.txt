add_executable(mock_bench mock_bench.c mock_driver.c)
target_compile_definitions(mock_bench PRIVATE _GNU_SOURCE)
target_link_libraries(mock_bench PRIVATE sdbshard_base)
add_dependencies(mock_bench sdbshard_mock_program)

add_executable(query_latency query_latency.c)
target_link_libraries(query_latency PRIVATE sdbshard::sdbshard sdbshard::mock)

add_executable(scaling_client scaling_client.c)
target_link_libraries(scaling_client PRIVATE sdbshard::sdbshard)
