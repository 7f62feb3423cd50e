# AddressSanitizer cannot start under a limit on the address space.
if(Python3_FOUND AND CMAKE_BUILD_TYPE STREQUAL Release)
  add_library(failing_new MODULE failing_new.cpp)
  set_target_properties(failing_new PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME survival COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/survival_test.py)
  set_tests_properties(survival PROPERTIES TIMEOUT 600 ENVIRONMENT "${python_environment}")
endif()
