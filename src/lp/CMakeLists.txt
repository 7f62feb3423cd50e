tercet_library(lp tercet::parallel)
