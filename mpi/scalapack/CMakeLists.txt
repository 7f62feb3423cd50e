# Debian's CMake package for ScaLAPACK is broken, so look for the library itself.
find_library(SCALAPACK_LIBRARY NAMES scalapack-${mpi_family} scalapack)
if(NOT SCALAPACK_LIBRARY)
  message(STATUS "No ScaLAPACK: libtercet_scalapack.so will not be built")
  return()
endif()
tercet_preloadable(scalapack pdgeqrf_ pdgeqrf.cpp)
target_link_libraries(tercet_scalapack PRIVATE tercet::mpi ${SCALAPACK_LIBRARY} MPI::MPI_CXX)
