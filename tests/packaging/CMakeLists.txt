# These tests link programs of their own, which would lack a sanitizer's run-time library.
if(SDBS_SANITIZE)
  return()
endif()

set(quick symbols)
foreach(topic ${quick})
  sdbs_python_test(${topic})
  set_property(TEST packaging.${topic} APPEND PROPERTY ENVIRONMENT
    CC=${CMAKE_C_COMPILER} SDBS_CMAKE=${CMAKE_COMMAND} SDBS_VERSION=${PROJECT_VERSION})
endforeach()
