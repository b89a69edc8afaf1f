add_library(fixture_headers INTERFACE)
target_include_directories(fixture_headers INTERFACE
  ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/mock-server/include)
target_link_libraries(fixture_headers INTERFACE PkgConfig::CMOCKA)
add_library(fixture_objects OBJECT fixture.c random_query.c)
target_link_libraries(fixture_objects PRIVATE fixture_headers)

add_library(integration_fixture STATIC real_time.c $<TARGET_OBJECTS:fixture_objects>)
target_link_libraries(integration_fixture PUBLIC
  fixture_headers sdbshard sdbshard_mock Threads::Threads)
add_library(virtual_fixture STATIC virtual_time.c $<TARGET_OBJECTS:fixture_objects>)
target_link_libraries(virtual_fixture PUBLIC fixture_headers sim_kernel)
target_compile_definitions(virtual_fixture INTERFACE VIRTUAL_TIME)

# A test that mostly waits runs on virtual time. Its twin, such as integration.leases_http, runs
# on real time and sockets among the slow tests.
foreach(topic retries lost_replies leases lifecycle bulk locations differential pacing split_rules
              updates traps)
  sdbs_c_test(${topic} virtual_fixture)
  sdbs_c_test_as(${topic}_http test_${topic}.c integration_fixture)
  sdbs_mark_slow(integration.${topic}_http)
endforeach()

foreach(topic splitter grace long_leases leftovers hedging failover random_ids check claims indexes
              index_upkeep sorted_paging explain long_lists matching)
  sdbs_c_test(${topic} virtual_fixture)
endforeach()

foreach(topic actions text paging errors loop long_values items numbers rotation hashed select
              saved_cursors cancel)
  sdbs_c_test(${topic} integration_fixture)
endforeach()
sdbs_c_test(account virtual_fixture)
sdbs_c_test(adoption virtual_fixture)
sdbs_c_test(recovery virtual_fixture)
sdbs_c_test(auto_grow virtual_fixture)
sdbs_c_test(sparse virtual_fixture)
sdbs_c_test(dead_location virtual_fixture)
sdbs_c_test(migration_rules virtual_fixture)
sdbs_c_test(reshape virtual_fixture)
sdbs_c_test(backup integration_fixture)
sdbs_c_test(restore_shapes virtual_fixture)
sdbs_c_test(repair virtual_fixture)
sdbs_c_test(closing integration_fixture)
sdbs_c_test(layout_changes integration_fixture)
sdbs_c_test(profiles integration_fixture)
sdbs_c_test(keys integration_fixture unit_subject)
sdbs_c_test(roles integration_fixture unit_subject)
sdbs_mark_threaded(integration.roles)

sdbs_c_test(sockets integration_fixture)
sdbs_mark_threaded(integration.sockets)
sdbs_c_test(idle_loops virtual_fixture)
sdbs_c_test(large_items integration_fixture)
sdbs_c_test_as(large_items_virtual test_large_items.c virtual_fixture)
sdbs_mark_slow(integration.large_items_virtual)

sdbs_c_test(lookups integration_fixture CURL::libcurl)
set_target_properties(test_integration_lookups PROPERTIES # for its getaddrinfo()
  ENABLE_EXPORTS ON C_VISIBILITY_PRESET default)

add_library(fake_store MODULE fake_store.c)
target_compile_definitions(fake_store PRIVATE _GNU_SOURCE)
target_link_libraries(fake_store PRIVATE CURL::libcurl ${CMAKE_DL_LIBS})
set_target_properties(fake_store PROPERTIES C_VISIBILITY_PRESET default)

foreach(topic demo libuv pictures transport)
  sdbs_python_test(${topic})
endforeach()

sdbs_mark_threaded(integration.profiles integration.pacing_http integration.lifecycle_http)
sdbs_c_test(wakes integration_fixture)
sdbs_c_test(loop_tables virtual_fixture)
sdbs_c_test(as_domain virtual_fixture)
sdbs_c_test(outside_tables virtual_fixture)
sdbs_c_test(table_batches virtual_fixture)
sdbs_c_test(next_id virtual_fixture)
sdbs_c_test(metrics virtual_fixture)
sdbs_c_test(combining virtual_fixture)
sdbs_mark_threaded(integration.wakes integration.updates_http)

sdbs_mark_costly(integration.differential)
