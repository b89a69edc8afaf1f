find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.14) # for keys that hold NUL
find_package(Iconv REQUIRED)
find_path(SDBS_CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(SDBS_CSV_LIBRARY csv REQUIRED)

# commands/ uses import/, both use output/, and all use values/.
add_executable(sdbshard_cli
  args.c
  connect.c
  interrupt.c
  main.c
  report.c
  specs.c
  stats.c
  str.c
  tempfile.c
  commands/census_progress.c
  commands/cmd_adopt.c
  commands/cmd_backup.c
  commands/cmd_check.c
  commands/cmd_domain.c
  commands/cmd_explain.c
  commands/cmd_import.c
  commands/cmd_index.c
  commands/cmd_item.c
  commands/cmd_matching.c
  commands/cmd_reshape.c
  commands/cmd_select.c
  commands/cmd_status.c
  commands/cmd_table.c
  commands/cmd_upkeep.c
  commands/item_style.c
  commands/migration_progress.c
  commands/pairs.c
  commands/status_check.c
  commands/table_flags.c
  import/byte_source.c
  import/csv_reader.c
  import/exported_csv.c
  import/format.c
  import/input.c
  import/json_dump_reader.c
  import/json_row.c
  import/jsonl_reader.c
  import/reject_file.c
  import/repeats.c
  import/row_reader.c
  import/row_results.c
  import/row_writer.c
  import/xml_reader.c
  output/duplicates.c
  output/dynamodb.c
  output/item_printer.c
  output/output.c
  output/planned_domains.c
  values/binding.c
  values/codecs.c
  values/csv_marks.c)
set_target_properties(sdbshard_cli PROPERTIES OUTPUT_NAME sdbshard)
target_compile_definitions(sdbshard_cli PRIVATE _XOPEN_SOURCE=700) # for wcwidth
target_include_directories(sdbshard_cli PRIVATE .)
target_include_directories(sdbshard_cli SYSTEM PRIVATE ${SDBS_CSV_INCLUDE_DIR})
target_link_libraries(sdbshard_cli PRIVATE
  sdbshard PkgConfig::JANSSON Iconv::Iconv LibXml2::LibXml2 OpenSSL::Crypto ${SDBS_CSV_LIBRARY})
