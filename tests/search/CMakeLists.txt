tercet_tests(search tercet::search nlohmann_json::nlohmann_json)
add_dependencies(search_tests tercet)
