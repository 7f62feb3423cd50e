tercet_sources(sources)
add_executable(tercet-glpsol ${sources} ../cli/options.cpp ../cli/highway_start_up.cpp)
target_link_libraries(tercet-glpsol PRIVATE tercet::lp Boost::program_options)
target_compile_definitions(tercet-glpsol PRIVATE TERCET_VERSION="${PROJECT_VERSION}")
