tercet_library(gpu tercet::parallel tercet::search tercet::qr tercet::lp)
target_link_libraries(tercet_gpu PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(tercet_gpu PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(tercet_gpu PRIVATE TERCET_VERSION="${PROJECT_VERSION}")
