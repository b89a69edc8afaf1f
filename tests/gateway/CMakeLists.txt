foreach(topic actions admin differences differential guards manual overload program refusals
    tables unique)
  sdbs_python_test(${topic})
endforeach()

foreach(topic admin_tools demo go_sdk kills leases protocol)
  sdbs_python_test(${topic})
  sdbs_mark_slow(gateway.${topic})
endforeach()

sdbs_mark_threaded(gateway.admin)
