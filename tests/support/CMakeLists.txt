tercet_library(test_support tercet::mpi GTest::gtest GTest::gmock)
target_include_directories(tercet_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(tercet_test_support PRIVATE
  TERCET_PROGRAM="${PROJECT_BINARY_DIR}/bin/tercet"
  TERCET_MPIEXEC="${MPIEXEC_EXECUTABLE}"
  TERCET_SHARED_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
