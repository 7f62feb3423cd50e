tercet_library(core fmt::fmt hwy::hwy OpenMP::OpenMP_CXX)
target_link_libraries(tercet_core PRIVATE Boost::iostreams PkgConfig::zstd)
target_include_directories(tercet_core PUBLIC ${PROJECT_SOURCE_DIR}/src)
