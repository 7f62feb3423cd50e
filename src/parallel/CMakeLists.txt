tercet_library(parallel tercet::core)
