# sdbs_add_libraries(NAME OUTPUT_NAME file OBJECTS target... HEADERS folder... NEEDS library...)
# makes the static library NAME and the shared library NAME_shared from the same object files.
function(sdbs_add_libraries name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" OUTPUT_NAME "OBJECTS;HEADERS;NEEDS")
  # Linking the object libraries instead would make them part of the installed package.
  list(TRANSFORM arg_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
  list(TRANSFORM arg_HEADERS REPLACE ".+" "$<BUILD_INTERFACE:\\0>")

  add_library(${name} STATIC ${arg_OBJECTS})
  add_library(${name}_shared SHARED ${arg_OBJECTS})
  foreach(target ${name} ${name}_shared)
    target_include_directories(${target} INTERFACE ${arg_HEADERS})
    target_link_libraries(${target} PRIVATE ${arg_NEEDS})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${arg_OUTPUT_NAME})
  endforeach()
  set_target_properties(${name}_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${SDBS_SOVERSION})
  # A parent project builds the shared library only if it links or installs it.
  if(NOT top_level AND NOT SDBS_INSTALL)
    set_target_properties(${name}_shared PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# sdbs_add_aliases(NAME USUAL STATIC) gives a parent project the names of the installed package.
# There, as CMake's custom is, BUILD_SHARED_LIBS chooses which library has the usual name.
function(sdbs_add_aliases name usual static)
  add_library(${static} ALIAS ${name})
  if(BUILD_SHARED_LIBS)
    add_library(${usual} ALIAS ${name}_shared)
  else()
    add_library(${usual} ALIAS ${name})
  endif()
endfunction()
