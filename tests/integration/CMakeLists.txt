add_library(integration_fixture STATIC fixture.c random_query.c)
target_include_directories(integration_fixture PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(integration_fixture PUBLIC
  sdbshard sdbshard_mock PkgConfig::CMOCKA Threads::Threads)

foreach(topic actions text paging retries errors loop long_values
              items numbers rotation lost_replies leases lifecycle bulk
              hashed locations select saved_cursors differential cancel pacing split_rules)
  sdbs_c_test(${topic} integration_fixture)
endforeach()
sdbs_c_test(backup integration_fixture)
sdbs_c_test(closing integration_fixture)
sdbs_c_test(layout_changes integration_fixture)
sdbs_c_test(profiles integration_fixture)
sdbs_c_test(keys integration_fixture unit_subject)

foreach(topic demo libuv pictures transport)
  sdbs_python_test(${topic})
endforeach()

sdbs_mark_threaded(integration.profiles integration.pacing integration.lifecycle)
