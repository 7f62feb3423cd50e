find_package(ZLIB REQUIRED)
tercet_library(search tercet::parallel)
target_link_libraries(tercet_search PRIVATE PkgConfig::xxhash PkgConfig::zstd ZLIB::ZLIB)
# E-values must print alike whether or not a node has fused multiply-add.
target_compile_options(tercet_search PRIVATE -ffp-contract=off)
