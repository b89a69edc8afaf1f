# --wrap reaches the calls in the static library, but none in libcurl, OpenSSL or libxml2.
add_library(memory_sweep OBJECT allocator.c sweep.c)
target_link_libraries(memory_sweep PUBLIC fixture_headers)
foreach(function malloc calloc realloc strdup strndup free)
  target_link_options(memory_sweep INTERFACE LINKER:--wrap=${function})
endforeach()

# These also cover the real http/ layer.
foreach(topic offline domains hooks)
  sdbs_c_test(${topic} memory_sweep integration_fixture)
endforeach()
foreach(topic tables selects batches upkeep backup waits)
  sdbs_c_test(${topic} memory_sweep virtual_fixture)
endforeach()
sdbs_c_test(repair memory_sweep virtual_fixture)
sdbs_mark_slow(memory.repair)
sdbs_c_test(adoption memory_sweep virtual_fixture)
sdbs_c_test(check memory_sweep virtual_fixture)
sdbs_mark_slow(memory.waits)
