find_package(PkgConfig REQUIRED)
# GnuTLS is libmicrohttpd's own TLS.
pkg_check_modules(SDBS_MICROHTTPD_GNUTLS_JANSSON REQUIRED IMPORTED_TARGET
  libmicrohttpd>=0.9.75 gnutls jansson>=2.14)
find_package(SQLite3 3.31 REQUIRED)
set(dependencies
  PkgConfig::SDBS_MICROHTTPD_GNUTLS_JANSSON OpenSSL::Crypto SQLite::SQLite3 Threads::Threads)
set(SDBS_MOCK_DEPENDENCIES ${dependencies} PARENT_SCOPE) # for the installed CMake package

# The service needs no real clock, thread or socket, so the simulator runs it too.
add_library(sdbshard_mock_service OBJECT
  src/actions.c
  src/data_file.c
  src/db.c
  src/domains.c
  src/faults.c
  src/items.c
  src/log.c
  src/mock.c
  src/pairs.c
  src/reads.c
  src/replica.c
  src/select.c
  src/select_check.c
  src/select_match.c
  src/select_plan.c
  src/select_scan.c
  src/service.c
  src/settings.c
  src/spells.c
  src/store.c
  src/throttle.c
  src/token.c
  src/value_index.c
  src/writes.c)
add_library(sdbshard_mock_platform OBJECT
  src/clock.c
  src/control.c
  src/control_json.c
  src/http.c
  src/loop.c)
foreach(part sdbshard_mock_service sdbshard_mock_platform)
  target_compile_definitions(${part} PRIVATE _GNU_SOURCE)
  target_include_directories(${part} PRIVATE include ${PROJECT_SOURCE_DIR})
  target_link_libraries(${part} PRIVATE sdbshard_base ${dependencies})
endforeach()

sdbs_add_libraries(sdbshard_mock OUTPUT_NAME sdbshard-mock
  OBJECTS sdbshard_base sdbshard_server_protocol sdbshard_server_http
          sdbshard_mock_service sdbshard_mock_platform
  HEADERS ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include
  NEEDS ${dependencies})
sdbs_add_aliases(sdbshard_mock sdbshard::mock sdbshard::mock_static)
# The base layer brings public functions of libsdbshard, which this library must not export too.
target_link_options(sdbshard_mock_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_executable(sdbshard_mock_program main.c)
target_compile_definitions(sdbshard_mock_program PRIVATE _GNU_SOURCE)
target_link_libraries(sdbshard_mock_program PRIVATE sdbshard_mock SQLite::SQLite3 Threads::Threads)
set_target_properties(sdbshard_mock_program PROPERTIES OUTPUT_NAME sdbshard-mock)
