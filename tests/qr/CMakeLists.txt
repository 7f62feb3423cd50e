find_package(LAPACK REQUIRED)
tercet_tests(qr tercet::qr LAPACK::LAPACK)
add_dependencies(qr_tests tercet)
