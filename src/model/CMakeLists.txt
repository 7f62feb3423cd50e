tercet_library(model tercet::parallel)
target_link_libraries(tercet_model PRIVATE nlohmann_json::nlohmann_json)

# tercet scale looks for the job scripts in ../share/tercet/jobs from the program.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tercet)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/jobs ${PROJECT_BINARY_DIR}/share/tercet/jobs SYMBOLIC)
