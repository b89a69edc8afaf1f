sdbs_python_test(boto3)

add_test(NAME interop.go_sdk
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/go_sdk.sh ${PROJECT_BINARY_DIR}/go-cache)
sdbs_set_test_properties(interop.go_sdk)
sdbs_mark_slow(interop.go_sdk)

sdbs_python_test(pictures_mysql)
sdbs_mark_slow(interop.pictures_mysql)
