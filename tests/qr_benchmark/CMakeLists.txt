find_package(LAPACK REQUIRED)
add_executable(qr_benchmark EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(qr_benchmark PRIVATE tercet::qr LAPACK::LAPACK)
