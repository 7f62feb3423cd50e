# These drive the built program and the scripts in jobs/ from outside.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(names batch network scale)
if(TARGET tercet_simulated)
  list(APPEND names simulated)
endif()
foreach(name ${names})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
    ENVIRONMENT "${test_environment};TERCET_BUILD=${PROJECT_BINARY_DIR};LSAN_OPTIONS=detect_leaks=0")
endforeach()
