find_package(GTest REQUIRED)

# Tests take longer to optimise than to run.
add_compile_options(-O1)
if(TERCET_SANITIZE)
  add_compile_options(-fno-sanitize=all -g0 -D__SANITIZE_ADDRESS__) # the code under test has them
endif()

# Open MPI settings that keep ranks on this machine and let six share two cores.
set(test_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_odls_base_sigkill_timeout=0 OMP_WAIT_POLICY=passive)

find_package(Python3 COMPONENTS Interpreter)
set(python_environment
    ${test_environment} TERCET_BUILD=${PROJECT_BINARY_DIR} TERCET_MPIEXEC=${MPIEXEC_EXECUTABLE})

# Makes the current folder the program NAME_tests, which links the other arguments. It runs alone,
# and its suites named *OnRanks run again on six ranks.
function(tercet_tests name)
  tercet_sources(sources)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE tercet::test_support ${ARGN})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  add_test(NAME ${name}_on_ranks
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 6 $<TARGET_FILE:${name}_tests>
                   --gtest_brief=1 --gtest_filter=*OnRanks.*:*OnRanks/*)
  set_tests_properties(${name} ${name}_on_ranks PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 600)
  set_tests_properties(${name}_on_ranks PROPERTIES RUN_SERIAL ON)
  # Open MPI leaks from plugins that it has unloaded, which no suppression can name.
  set_property(TEST ${name}_on_ranks APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
