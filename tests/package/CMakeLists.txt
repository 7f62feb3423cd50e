find_program(DPKG_DEB dpkg-deb)
if(Python3_FOUND AND DPKG_DEB AND CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME package COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/package_test.py)
  set_tests_properties(package PROPERTIES TIMEOUT 300
                       ENVIRONMENT "${python_environment};MPICXX=${MPI_CXX_COMPILER}")
endif()
