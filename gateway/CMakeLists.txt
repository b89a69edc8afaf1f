# The way from a request to its reply needs no socket of its own, so the fuzzer links it too.
add_library(sdbshard_gateway_relay OBJECT
  domains.c
  failures.c
  listing.c
  names.c
  operation.c
  queue.c
  relay.c
  report.c
  results.c
  route.c
  tables.c
  workers.c)
target_compile_definitions(sdbshard_gateway_relay PUBLIC _GNU_SOURCE)
target_include_directories(sdbshard_gateway_relay PUBLIC
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(sdbshard_gateway_relay PUBLIC
  sdbshard PkgConfig::SDBS_MICROHTTPD_GNUTLS OpenSSL::Crypto Threads::Threads)

add_executable(sdbshard_gateway
  admin/admin.c
  admin/metrics.c
  admin/page.c
  admin/style.c
  admin/survey.c
  admin/traffic.c
  events.c
  front.c
  keys.c
  listener.c
  main.c
  options.c
  $<TARGET_OBJECTS:sdbshard_server_protocol>
  $<TARGET_OBJECTS:sdbshard_server_http>)
target_link_libraries(sdbshard_gateway PRIVATE sdbshard_gateway_relay)
set_target_properties(sdbshard_gateway PROPERTIES OUTPUT_NAME sdbshard-gateway)
