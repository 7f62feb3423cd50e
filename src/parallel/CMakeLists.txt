tercet_library(parallel tercet::core)
target_link_libraries(tercet_parallel PRIVATE PkgConfig::xxhash)
