sdbs_python_test(boto3)

# The probe reads a client's fields, as only a static library's user can.
add_executable(profile_probe profile_probe.c)
target_link_libraries(profile_probe PRIVATE unit_subject)
set_target_properties(profile_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
sdbs_python_test(profiles)
sdbs_python_test(key_sources)
sdbs_python_test(roles)

add_test(NAME interop.go_sdk
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/go_sdk.sh ${PROJECT_BINARY_DIR}/go-cache)
sdbs_set_test_properties(interop.go_sdk)
sdbs_mark_slow(interop.go_sdk)

sdbs_python_test(pictures_mysql)
sdbs_mark_slow(interop.pictures_mysql)

sdbs_mark_costly(interop.profiles interop.roles)
