tercet_tests(parallel tercet::parallel)
