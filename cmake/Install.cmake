# What `cmake --install` copies. Nothing installed names the prefix, so the tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sdbshard)
set(generated_dir ${PROJECT_BINARY_DIR}/package)

# Installs TARGET as sdbshard::NAME, in a file of its own so that each can be loaded alone.
function(sdbs_install_library target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT sdbshard-${name}-target
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT sdbshard-${name}-target NAMESPACE sdbshard:: DESTINATION ${package_dir})
endfunction()

# Installs NAME.pc and NAME-static.pc. NEEDS has pkg-config's names, and LINKS the linker's.
function(sdbs_install_pkg_config name description)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "NEEDS;LINKS")
  list(JOIN arg_NEEDS " " needs)
  list(JOIN arg_LINKS " -l" links)
  file(RELATIVE_PATH path_to_headers
       ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/shared.pc.in ${generated_dir}/${name}.pc @ONLY)
  configure_file(cmake/static.pc.in ${generated_dir}/${name}-static.pc @ONLY)
  install(FILES ${generated_dir}/${name}.pc ${generated_dir}/${name}-static.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

sdbs_install_library(sdbshard_shared sdbshard)
sdbs_install_library(sdbshard static)
install(DIRECTORY include/ TYPE INCLUDE FILES_MATCHING PATTERN "*.h")
set(optional_needs "")
if(SDBS_HAVE_JANSSON)
  set(optional_needs jansson)
endif()
sdbs_install_pkg_config(sdbshard "${PROJECT_DESCRIPTION}"
  NEEDS libcurl libcrypto libxml-2.0 ${optional_needs}
  LINKS curl crypto xml2 ${optional_needs})

if(TARGET sdbshard_cli)
  install(TARGETS sdbshard_cli)
  install(FILES docs/sdbshard.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES scripts/sdbshard.bash RENAME sdbshard
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

if(TARGET sdbshard_gateway)
  install(TARGETS sdbshard_gateway)
  install(FILES docs/sdbshard-gateway.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  # systemd looks in lib, whatever the folder for libraries is.
  install(FILES scripts/sdbshard-gateway.service DESTINATION lib/systemd/system)
endif()

set(SDBS_HAVE_MOCK OFF)
if(TARGET sdbshard_mock)
  set(SDBS_HAVE_MOCK ON)
  sdbs_install_library(sdbshard_mock_shared mock)
  sdbs_install_library(sdbshard_mock mock_static)
  install(DIRECTORY mock-server/include/ TYPE INCLUDE FILES_MATCHING PATTERN "*.h")
  sdbs_install_pkg_config(sdbshard-mock "A SimpleDB server for tests"
    NEEDS libmicrohttpd gnutls jansson sqlite3 libcrypto
    LINKS microhttpd gnutls jansson sqlite3 crypto)
  install(TARGETS sdbshard_mock_program)
  install(FILES docs/sdbshard-mock.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

configure_file(cmake/sdbshard-config.cmake.in ${generated_dir}/sdbshard-config.cmake @ONLY)
write_basic_package_version_file(${generated_dir}/sdbshard-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${generated_dir}/sdbshard-config.cmake ${generated_dir}/sdbshard-config-version.cmake
        DESTINATION ${package_dir})
