tercet_tests(search tercet::search nlohmann_json::nlohmann_json)
add_dependencies(search_tests tercet)

# These drive the program from outside, beside DIAMOND, BLAST, Biopython and samtools.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(name stand_in formats kill)
  add_test(NAME search_${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(search_${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT "${test_environment};TERCET=$<TARGET_FILE:tercet>;MPIEXEC=${MPIEXEC_EXECUTABLE};LSAN_OPTIONS=detect_leaks=0")
endforeach()

if(TERCET_EMULATION)
  add_dependencies(search_tests tercet_cuda_emulated)
endif()
