# `cpack` in the build folder makes one .deb of all that `cmake --install` would copy.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
if(NOT CPACK_PACKAGE_CONTACT)
  set(CPACK_PACKAGE_CONTACT "sdbshard maintainers")
endif()
set(CPACK_PACKAGE_DESCRIPTION
    "A C client for Amazon SimpleDB that spreads a table over many domains,
past the size and write limits of a single one.")
if(TARGET sdbshard_gateway)
  string(APPEND CPACK_PACKAGE_DESCRIPTION "\nIts gateway serves those tables to any SimpleDB client.")
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON) # Depends comes from what the binaries link
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
# This also makes the package run ldconfig.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# dpkg-shlibdeps goes by the functions that are called. libcurl gains its features as options of old
# functions, so that alone would allow a version that refuses the options which the library sets.
find_library(CPACK_SDBS_CURL_LIBRARY curl)
mark_as_advanced(CPACK_SDBS_CURL_LIBRARY)
set(CPACK_SDBS_CURL_MINIMUM ${SDBS_CURL_MINIMUM})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake)

# Only those who link the static library need these.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcurl4-openssl-dev | libcurl-dev, libssl-dev, libxml2-dev")
if(SDBS_HAVE_JANSSON)
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libjansson-dev")
endif()

include(CPack)
