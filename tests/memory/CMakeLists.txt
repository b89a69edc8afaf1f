# --wrap reaches the calls in the static library, but none in libcurl, OpenSSL or libxml2.
add_library(memory_sweep OBJECT allocator.c sweep.c)
target_include_directories(memory_sweep PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(memory_sweep PUBLIC integration_fixture)
foreach(function malloc calloc realloc strdup strndup free)
  target_link_options(memory_sweep INTERFACE LINKER:--wrap=${function})
endforeach()

foreach(topic offline domains tables selects batches upkeep backup waits)
  sdbs_c_test(${topic} memory_sweep)
endforeach()
sdbs_mark_slow(memory.waits)
