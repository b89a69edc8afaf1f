find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(SDBS_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH
             DOC "A Python 3 that has boto3; by default the system's")
find_program(SDBS_PYTHON python3 REQUIRED)

set(SDBS_CASES_DIR ${PROJECT_SOURCE_DIR}/../shared/cases
    CACHE PATH "Outside test data; the tests that read it skip if it is absent")

# Every AWS client in a test gets dummy keys and is kept away from instance metadata, and from the
# AWS files and variables of whoever runs it. CMake before 3.22 cannot unset the variables.
function(sdbs_set_test_properties name)
  set(environment
    AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_EC2_METADATA_DISABLED=true
    AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null
    no_proxy=127.0.0.1,localhost PYTHONDONTWRITEBYTECODE=1
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
    SDBS_BIN_DIR=${PROJECT_BINARY_DIR}/bin SDBS_CASES_DIR=${SDBS_CASES_DIR})
  set(unwanted
    AWS_PROFILE AWS_DEFAULT_PROFILE AWS_SESSION_TOKEN AWS_SECURITY_TOKEN AWS_MAX_ATTEMPTS
    AWS_REGION AWS_DEFAULT_REGION AWS_ENDPOINT_URL AWS_ENDPOINT_URL_SIMPLEDB AWS_CA_BUNDLE
    AWS_IGNORE_CONFIGURED_ENDPOINT_URLS AWS_WEB_IDENTITY_TOKEN_FILE AWS_ROLE_ARN
    AWS_ROLE_SESSION_NAME AWS_ENDPOINT_URL_STS AWS_USE_FIPS_ENDPOINT SDBS_INSTANCE_ROLE
    AWS_CONTAINER_CREDENTIALS_RELATIVE_URI AWS_CONTAINER_CREDENTIALS_FULL_URI)
  list(TRANSFORM unwanted APPEND "=unset:")
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" ENVIRONMENT_MODIFICATION "${unwanted}"
    SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

# sdbs_c_test(id LIBRARY...) in unit/ builds test_id.c as the test "unit.id".
function(sdbs_c_test topic)
  sdbs_c_test_as(${topic} test_${topic}.c ${ARGN})
endfunction()

# The same, with the source named apart from the test.
function(sdbs_c_test_as topic source)
  get_filename_component(suite ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(target test_${suite}_${topic})
  add_executable(${target} ${source})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE PkgConfig::CMOCKA ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${suite}.${topic} COMMAND ${target})
  sdbs_set_test_properties(${suite}.${topic})
endfunction()

# sdbs_python_test(boto3) in interop/ runs test_boto3.py as the test "interop.boto3".
function(sdbs_python_test topic)
  get_filename_component(suite ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  add_test(NAME ${suite}.${topic}
           COMMAND ${SDBS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py -v)
  sdbs_set_test_properties(${suite}.${topic})
endfunction()

# sdbs_mark_slow(interop.go_sdk) leaves that test to ./run slow and ./run test-all.
function(sdbs_mark_slow)
  set_tests_properties(${ARGN} PROPERTIES LABELS slow TIMEOUT 1800)
endfunction()

# sdbs_mark_costly(sim.program) leaves that test's sanitized run to ./run test-all.
function(sdbs_mark_costly)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS costly)
endfunction()

# sdbs_mark_threaded(mock.control) has ./run races repeat that test under ThreadSanitizer.
function(sdbs_mark_threaded)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS threads)
endfunction()

add_subdirectory(sim)
add_subdirectory(unit)
add_subdirectory(integration)
add_subdirectory(interop)
add_subdirectory(faults)
add_subdirectory(mock)
add_subdirectory(cli)
add_subdirectory(gateway)
add_subdirectory(packaging)
add_subdirectory(compat)
add_subdirectory(memory)
add_subdirectory(fuzz)
add_subdirectory(bench)
