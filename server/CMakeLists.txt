# SimpleDB's server side, which the mock and the gateway share. It shares nothing with src/wire/,
# so that a mistake there cannot cancel out.
find_package(PkgConfig REQUIRED)
# GnuTLS is libmicrohttpd's own TLS.
pkg_check_modules(SDBS_MICROHTTPD_GNUTLS REQUIRED IMPORTED_TARGET GLOBAL
  libmicrohttpd>=0.9.75 gnutls)

# This part needs no clock or socket, so the simulator links it too.
add_library(sdbshard_server_protocol OBJECT
  action.c
  auth.c
  command.c
  condition.c
  dates.c
  params.c
  reply.c
  writes.c
  xml.c)
add_library(sdbshard_server_http OBJECT
  connections.c
  http.c)
foreach(part sdbshard_server_protocol sdbshard_server_http)
  target_compile_definitions(${part} PRIVATE _GNU_SOURCE)
  target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${part} PRIVATE sdbshard_base PkgConfig::SDBS_MICROHTTPD_GNUTLS)
endforeach()
