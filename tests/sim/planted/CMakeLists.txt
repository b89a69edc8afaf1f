# How plant.py links a simulator, one argument to a line.
set(link_arguments ${CMAKE_C_COMPILER} $<TARGET_OBJECTS:sdbshard_sim>)
if(SDBS_SANITIZE)
  list(APPEND link_arguments -fsanitize=${SDBS_SANITIZE})
endif()
foreach(library sim_program sim_checker sim_kernel
                CURL::libcurl OpenSSL::Crypto LibXml2::LibXml2 SQLite::SQLite3)
  list(APPEND link_arguments $<TARGET_LINKER_FILE:${library}>)
endforeach()
list(APPEND link_arguments ${MICROHTTPD_LINK_LIBRARIES} ${SDBS_JANSSON_LINK_LIBRARIES} -pthread)
list(JOIN link_arguments "\n" lines)
file(GENERATE OUTPUT link_arguments.txt CONTENT "${lines}\n")

sdbs_python_test(patches)
sdbs_python_test(faults)
sdbs_mark_slow(planted.faults)
