file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tercet_test_support STATIC ${sources})
add_library(tercet::test_support ALIAS tercet_test_support)
target_link_libraries(tercet_test_support PUBLIC tercet::mpi tercet::gpu GTest::gtest GTest::gmock)
target_include_directories(tercet_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(tercet_test_support PRIVATE
  TERCET_PROGRAM="${PROJECT_BINARY_DIR}/bin/tercet"
  TERCET_MPIEXEC="${MPIEXEC_EXECUTABLE}"
  TERCET_SHARED_DATA="${PROJECT_SOURCE_DIR}/../shared/data")

if(TERCET_EMULATION)
  add_subdirectory(emulation)
endif()
