# cpack runs this. It adds libcurl's minimum version to Depends, under the name of the package that
# holds the library. That name differs between releases and flavours, as libcurl4t64 shows.

get_filename_component(library "${CPACK_SDBS_CURL_LIBRARY}" REALPATH)
get_filename_component(name "${library}" NAME) # dpkg may know /usr/lib as /lib
execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
if(NOT owner MATCHES "^([a-z0-9+.-]+):")
  message(FATAL_ERROR "No Debian package holds ${library}, so the .deb cannot depend on it. "
                      "Build with the system's libcurl, or use cmake --install.")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1} (>= ${CPACK_SDBS_CURL_MINIMUM})")
