# The library's core with its assertions on. Only a debug build has that already.
if(CMAKE_BUILD_TYPE STREQUAL Debug)
  set(asserting_core sdbshard_core)
else()
  set(asserting_core sim_core)
  get_target_property(core_sources sdbshard_core SOURCES)
  list(TRANSFORM core_sources PREPEND ${PROJECT_SOURCE_DIR}/src/ REGEX "^[^/]")
  add_library(sim_core OBJECT ${core_sources})
  target_compile_options(sim_core PRIVATE -UNDEBUG)
  target_compile_definitions(sim_core PRIVATE $<TARGET_PROPERTY:sdbshard_core,COMPILE_DEFINITIONS>)
  target_link_libraries(sim_core PRIVATE sdbshard_base ${SDBS_DEPENDENCIES})
  # clang-tidy would read each file twice.
  set_target_properties(sim_core PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

# Link this in place of sdbshard and sdbshard_mock to run both on virtual time.
add_library(sim_kernel STATIC
  kernel/clock.c
  kernel/fiber.c
  kernel/http.c
  kernel/memory.c
  kernel/network.c
  kernel/os.c
  kernel/random.c
  kernel/server_time.c
  kernel/servers.c
  kernel/threads.c
  kernel/trace.c
  $<TARGET_OBJECTS:sdbshard_base>
  $<TARGET_OBJECTS:${asserting_core}>
  $<TARGET_OBJECTS:sdbshard_server_protocol>
  $<TARGET_OBJECTS:sdbshard_mock_service>)
target_compile_definitions(sim_kernel PRIVATE _GNU_SOURCE)
target_include_directories(sim_kernel
  PUBLIC . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src
         ${PROJECT_SOURCE_DIR}/mock-server/include
  PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/mock-server)
find_package(SQLite3 REQUIRED)
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd) # for its URL decoder
target_link_libraries(sim_kernel PUBLIC ${SDBS_DEPENDENCIES} SQLite::SQLite3 PkgConfig::MICROHTTPD)

add_library(sim_checker STATIC
  check/check.c
  check/history.c
  check/indexes.c
  check/outcomes.c
  check/reads.c
  check/timeline.c
  check/updates.c
  check/writes.c)
target_link_libraries(sim_checker PUBLIC sim_kernel)

add_library(sim_program STATIC
  run.c
  scenarios/adoption.c
  scenarios/figure.c
  scenarios/growth.c
  scenarios/inserts.c
  scenarios/report.c
  scenarios/requests.c
  scenarios/scenarios.c
  scenarios/stage.c
  scenarios/upkeep.c
  workload/account.c
  workload/actor.c
  workload/audit.c
  workload/batches.c
  workload/calls.c
  workload/campaign.c
  workload/commands.c
  workload/director.c
  workload/indexes.c
  workload/intrusion.c
  workload/items.c
  workload/layouts.c
  workload/migrations.c
  workload/nemesis.c
  workload/outages.c
  workload/plan.c
  workload/relays.c
  workload/restoration.c
  workload/selects.c
  workload/totals.c
  workload/witness.c
  workload/world.c)
target_link_libraries(sim_program PUBLIC sim_checker)

add_executable(sdbshard_sim main.c)
target_link_libraries(sdbshard_sim PRIVATE sim_program)
set_target_properties(sdbshard_sim PROPERTIES OUTPUT_NAME sdbshard-sim)

add_library(sim_story STATIC story.c)
target_include_directories(sim_story PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sim_story PUBLIC sim_checker PkgConfig::CMOCKA)

sdbs_c_test(kernel sim_kernel)
sdbs_c_test(write_checks sim_story)
sdbs_c_test(read_checks sim_story)
sdbs_c_test(update_checks sim_story)
sdbs_c_test(index_checks sim_story)
sdbs_python_test(program)
sdbs_mark_costly(sim.program)

add_subdirectory(planted)
