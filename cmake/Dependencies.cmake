# What the library links, as SDBS_DEPENDENCIES. The tool, the mock and the tests find their own.

find_package(Threads REQUIRED)
find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)
find_package(LibXml2 REQUIRED)
set(SDBS_CURL_MINIMUM 7.80) # for CURLOPT_PREREQFUNCTION
find_package(CURL ${SDBS_CURL_MINIMUM} REQUIRED)
set(SDBS_DEPENDENCIES CURL::libcurl OpenSSL::Crypto LibXml2::LibXml2 Threads::Threads)

set(SDBS_HAVE_JANSSON OFF)
if(SDBS_USE_JANSSON OR SDBS_BUILD_TOOL OR SDBS_BUILD_TESTS) # the tool needs backup.h to work
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(SDBS_JANSSON QUIET IMPORTED_TARGET jansson>=2.12)
  endif()
  if(TARGET PkgConfig::SDBS_JANSSON)
    set(SDBS_HAVE_JANSSON ON)
    list(APPEND SDBS_DEPENDENCIES PkgConfig::SDBS_JANSSON)
  endif()
endif()
message(STATUS "Credential sources that need Jansson: ${SDBS_HAVE_JANSSON}")
