add_executable(qr_gpu_benchmark qr_gpu_benchmark.cpp)
target_link_libraries(qr_gpu_benchmark PRIVATE tercet::gpu CUDA::cudart_static CUDA::cusolver)
set_target_properties(qr_gpu_benchmark PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(qr_gpu_benchmark tercet_cuda)
