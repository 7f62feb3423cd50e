tercet_sources(sources)
add_library(tercet_api SHARED ${sources})
add_library(tercet::api ALIAS tercet_api)
# Before 1.0, any minor version may change the interface.
set_target_properties(tercet_api PROPERTIES OUTPUT_NAME tercet VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(tercet_api PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(tercet_api PUBLIC cxx_std_20)
target_link_libraries(tercet_api PUBLIC MPI::MPI_CXX
                      PRIVATE tercet::mpi tercet::gpu tercet::search tercet::qr tercet::lp)
target_link_options(tercet_api PRIVATE LINKER:--exclude-libs,ALL,--no-undefined)
