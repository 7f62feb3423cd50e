tercet_tests(lp tercet::lp nlohmann_json::nlohmann_json)
add_dependencies(lp_tests tercet)
