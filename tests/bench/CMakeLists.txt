add_executable(mock_bench mock_bench.c mock_driver.c)
target_compile_definitions(mock_bench PRIVATE _GNU_SOURCE)
target_link_libraries(mock_bench PRIVATE sdbshard_base)
add_dependencies(mock_bench sdbshard_mock_program)

add_executable(gateway_client gateway_client.c mock_driver.c)
target_compile_definitions(gateway_client PRIVATE _GNU_SOURCE)
target_link_libraries(gateway_client PRIVATE sdbshard_base)

add_executable(query_latency query_latency.c)
target_link_libraries(query_latency PRIVATE sdbshard::sdbshard sdbshard::mock)

add_executable(scaling_client scaling_client.c)
target_link_libraries(scaling_client PRIVATE sdbshard::sdbshard)

if(CMAKE_SYSTEM_NAME STREQUAL Linux) # for epoll
  find_package(OpenSSL REQUIRED COMPONENTS SSL)
  add_executable(canned_server canned_server.c)
  target_link_libraries(canned_server PRIVATE OpenSSL::SSL)
  add_executable(client_curl client_curl.c)
  target_link_libraries(client_curl PRIVATE CURL::libcurl LibXml2::LibXml2)
  add_executable(client_sdbshard client_sdbshard.c)
  target_link_libraries(client_sdbshard PRIVATE sdbshard::sdbshard)
endif()

add_executable(crowd_client crowd_client.c)
target_link_libraries(crowd_client PRIVATE sdbshard::sdbshard Threads::Threads)

add_executable(split_traffic split_traffic.c)
target_link_libraries(split_traffic PRIVATE sdbshard::sdbshard)

sdbs_python_test(trouble) # CI runs it with the rest of the simulator, in scripts/simulate.sh
sdbs_python_test(trouble_with_grace)
sdbs_mark_slow(bench.trouble bench.trouble_with_grace)
