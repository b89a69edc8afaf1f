# These tests link programs of their own, which would lack a sanitizer's run-time library.
if(SDBS_SANITIZE)
  return()
endif()

# Never built: it gives clang-tidy the flags for these files.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL consumer/client.c consumer/with_mock.c)
target_link_libraries(consumer_sources PRIVATE sdbshard sdbshard_mock)

set(quick symbols headers docs links guides layers layouts large_files find_package)
set(slow pkg_config fetch_content library_only deb clang dependencies)
foreach(topic ${quick} ${slow})
  sdbs_python_test(${topic})
  set_property(TEST packaging.${topic} APPEND PROPERTY ENVIRONMENT
    CC=${CMAKE_C_COMPILER} SDBS_CMAKE=${CMAKE_COMMAND} SDBS_VERSION=${PROJECT_VERSION})
endforeach()
list(TRANSFORM slow PREPEND packaging.)
sdbs_mark_slow(${slow})
