cmake_minimum_required(VERSION 3.18)
project(sdbshard VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Many Amazon SimpleDB domains as one table")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(top_level ON)
else()
  set(top_level OFF)
endif()

option(SDBS_BUILD_TOOL "Build the sdbshard tool" ${top_level})
option(SDBS_BUILD_MOCK "Build the mock SimpleDB server" ${top_level})
option(SDBS_BUILD_EXAMPLES "Build the examples" ${top_level})
option(SDBS_BUILD_TESTS "Build the tests, which need the tool and the mock" ${top_level})
option(SDBS_WERROR "Treat compiler warnings as errors" OFF)
set(SDBS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compiler.cmake)

find_package(Threads REQUIRED)
find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)
find_package(LibXml2 REQUIRED)
find_package(CURL 7.80 REQUIRED) # for CURLOPT_PREREQFUNCTION

add_subdirectory(src)
if(SDBS_BUILD_TOOL OR SDBS_BUILD_TESTS)
  add_subdirectory(src/cli)
endif()
if(SDBS_BUILD_MOCK OR SDBS_BUILD_TESTS)
  add_subdirectory(mock-server)
endif()
if(SDBS_BUILD_EXAMPLES OR SDBS_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(SDBS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
