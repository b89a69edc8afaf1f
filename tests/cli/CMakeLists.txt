foreach(topic split maintain verify usage tables items errors terminal export select hashed
              import_csv import_jsonl import_stops import_oui backup manual)
  sdbs_python_test(${topic})
endforeach()
