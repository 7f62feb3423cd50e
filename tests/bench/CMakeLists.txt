if(Python3_FOUND AND TARGET qr_timer AND CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME bench COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/bench_test.py)
  set_tests_properties(bench PROPERTIES TIMEOUT 300 ENVIRONMENT "${python_environment}")
endif()
