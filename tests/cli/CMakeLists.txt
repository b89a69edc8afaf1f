foreach(topic split maintain verify usage tables items errors terminal export select hashed
              import_csv import_jsonl import_stops import_oui backup manual check
              matching increment stats indexes domains monitoring codecs
              import_dumps import_checks)
  sdbs_python_test(${topic})
endforeach()
sdbs_python_test(growth)
sdbs_python_test(merge_oui)
sdbs_mark_slow(cli.merge_oui)

sdbs_python_test(adopt)

# Each waits through a whole split or several leases, so ctest should start them first.
set_tests_properties(cli.split cli.maintain cli.indexes PROPERTIES COST 15)

sdbs_python_test(reshape)
sdbs_python_test(reshape_live)
sdbs_mark_slow(cli.reshape_live)

sdbs_mark_costly(cli.import_oui)
