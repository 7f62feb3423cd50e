if(NOT TARGET tercet_scalapack)
  return()
endif()
find_package(LAPACK REQUIRED)
# Ours come first in the link order, as in a user's program.
tercet_tests(api tercet_lapack tercet_scalapack tercet::api ${SCALAPACK_LIBRARY} LAPACK::LAPACK MPI::MPI_CXX
             ${CMAKE_DL_LIBS})
target_compile_definitions(api_tests PRIVATE TERCET_SCALAPACK_LIBRARY="${SCALAPACK_LIBRARY}")
if(TERCET_EMULATION)
  add_dependencies(api_tests tercet_cuda_emulated)
endif()
