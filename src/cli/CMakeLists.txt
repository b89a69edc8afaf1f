find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.14) # for keys that hold NUL
find_path(SDBS_CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(SDBS_CSV_LIBRARY csv REQUIRED)

add_executable(sdbshard_cli
  args.c
  cmd_backup.c
  cmd_export.c
  cmd_import.c
  cmd_item.c
  cmd_select.c
  cmd_status.c
  cmd_table.c
  cmd_upkeep.c
  commands.c
  connect.c
  csv_columns.c
  csv_reader.c
  decoder.c
  help.c
  input.c
  interrupt.c
  item_printer.c
  jsonl_reader.c
  ledger.c
  main.c
  output.c
  progress.c
  report.c
  rest.c
  row_id.c
  scratch.c
  source.c
  split_progress.c
  status_text.c
  text.c
  trie_text.c)
set_target_properties(sdbshard_cli PROPERTIES OUTPUT_NAME sdbshard)
target_compile_definitions(sdbshard_cli PRIVATE _XOPEN_SOURCE=700) # for wcwidth
target_include_directories(sdbshard_cli SYSTEM PRIVATE ${SDBS_CSV_INCLUDE_DIR})
target_link_libraries(sdbshard_cli PRIVATE sdbshard PkgConfig::JANSSON ${SDBS_CSV_LIBRARY})
