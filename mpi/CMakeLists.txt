add_library(tercet_mpi STATIC launch.cpp mpi_communicator.cpp mpi_file.cpp)
add_library(tercet::mpi ALIAS tercet_mpi)
target_link_libraries(tercet_mpi PUBLIC tercet::parallel PRIVATE MPI::MPI_CXX)
target_include_directories(tercet_mpi PUBLIC ${PROJECT_SOURCE_DIR})

add_subdirectory(scalapack)
add_subdirectory(api)
