find_package(Boost 1.74 REQUIRED COMPONENTS context)
find_package(BLAS REQUIRED)

tercet_library(emulation)
target_include_directories(tercet_emulation PUBLIC include ${PROJECT_SOURCE_DIR}/tests
                                                   ${PROJECT_SOURCE_DIR})
target_link_libraries(tercet_emulation PRIVATE Boost::context BLAS::BLAS)
target_compile_options(tercet_emulation PRIVATE -O2)
# A card faults on a misaligned load, and kernels read one type's memory as another's.
target_compile_options(tercet_emulation INTERFACE
  -fsanitize=alignment -fsanitize-undefined-trap-on-error -fno-strict-aliasing -Wno-unknown-pragmas)

tercet_gpu_plugin(tercet_cuda_emulated)
target_link_libraries(tercet_cuda_emulated PRIVATE tercet::emulation)
set_target_properties(tercet_cuda_emulated PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
get_target_property(kernels tercet_cuda_emulated SOURCES)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
