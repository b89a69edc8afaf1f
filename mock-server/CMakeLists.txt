find_package(PkgConfig REQUIRED)
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.75)
pkg_check_modules(GNUTLS REQUIRED IMPORTED_TARGET gnutls) # libmicrohttpd's own TLS
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.14)
find_package(SQLite3 3.31 REQUIRED)

add_library(sdbshard_mock
  src/actions.c
  src/auth.c
  src/clock.c
  src/condition.c
  src/connections.c
  src/control.c
  src/control_json.c
  src/data_file.c
  src/db.c
  src/domains.c
  src/faults.c
  src/http.c
  src/items.c
  src/log.c
  src/loop.c
  src/mock.c
  src/pairs.c
  src/params.c
  src/reads.c
  src/replica.c
  src/reply.c
  src/select.c
  src/select_check.c
  src/select_match.c
  src/select_plan.c
  src/select_scan.c
  src/service.c
  src/settings.c
  src/store.c
  src/throttle.c
  src/token.c
  src/value_index.c
  src/writes.c
  src/xml.c)
add_library(sdbshard::mock ALIAS sdbshard_mock)
target_compile_definitions(sdbshard_mock PRIVATE _GNU_SOURCE)
target_include_directories(sdbshard_mock PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include;${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(sdbshard_mock PRIVATE
  sdbshard_base OpenSSL::Crypto PkgConfig::GNUTLS PkgConfig::JANSSON PkgConfig::MICROHTTPD
  SQLite::SQLite3 Threads::Threads)
# The base layer brings public functions of libsdbshard, which this library must not export too.
target_link_options(sdbshard_mock PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(sdbshard_mock PROPERTIES
  OUTPUT_NAME sdbshard-mock VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(sdbshard_mock_program main.c)
target_compile_definitions(sdbshard_mock_program PRIVATE _GNU_SOURCE)
target_link_libraries(sdbshard_mock_program PRIVATE sdbshard_mock SQLite::SQLite3 Threads::Threads)
set_target_properties(sdbshard_mock_program PROPERTIES OUTPUT_NAME sdbshard-mock)
