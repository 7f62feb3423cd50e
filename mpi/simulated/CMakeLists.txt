# lib/libtercet_simulated.so is the program's own objects, linked with SimGrid's MPI instead.
# jobs/simulate runs it.
pkg_check_modules(simgrid QUIET IMPORTED_TARGET simgrid)
if(NOT simgrid_FOUND OR TERCET_SANITIZE)
  return()
endif()

get_target_property(libraries tercet LINK_LIBRARIES)
list(REMOVE_ITEM libraries tercet::mpi)
target_compile_options(tercet PRIVATE -fPIC)

add_library(tercet_simulated MODULE
  $<TARGET_OBJECTS:tercet> ../launch.cpp ../mpi_communicator.cpp clock.cpp file.cpp process.cpp)
target_include_directories(tercet_simulated PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(tercet_simulated SYSTEM PRIVATE ${simgrid_INCLUDEDIR}/smpi)
target_link_libraries(tercet_simulated PRIVATE ${libraries} tercet::parallel PkgConfig::simgrid)

# The linker sends the program's calls of each NAME to __wrap_NAME, in clock.cpp and process.cpp.
set(replaced
  _ZNSt6chrono3_V212steady_clock3nowEv sched_yield MPI_Iprobe
  sched_getaffinity uname signal MPI_Abort _ZN6tercet17peak_memory_bytesEv)
list(TRANSFORM replaced PREPEND LINKER:--wrap=)
# Each rank loads a copy of the file, so it should be small.
target_link_options(tercet_simulated PRIVATE ${replaced} LINKER:-z,defs,--strip-all)
