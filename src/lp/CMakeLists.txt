tercet_library(lp tercet::parallel)
target_link_libraries(tercet_lp PRIVATE nlohmann_json::nlohmann_json)
