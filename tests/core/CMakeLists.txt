tercet_tests(core tercet::core)
