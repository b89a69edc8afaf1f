# Language level, warnings and output folders for every target of this project.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_POSIX_C_SOURCE=200809L _DEFAULT_SOURCE)
# Files over 2 GB on 32-bit systems. No public header has an off_t, so users need not match this.
add_compile_definitions(_FILE_OFFSET_BITS=64)
add_compile_options(
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wformat=2 -Wundef -Wvla
  -Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes
  # Zero is the default for every field, and a message that is too long is cut on purpose.
  -Wno-missing-field-initializers $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>)

if(SDBS_WERROR)
  add_compile_options(-Werror)
endif()

if(SDBS_SANITIZE)
  add_compile_options(-fsanitize=${SDBS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SDBS_SANITIZE})
endif()
