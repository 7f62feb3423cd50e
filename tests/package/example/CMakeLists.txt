# A project of its own, which uses an installed tercet.
cmake_minimum_required(VERSION 3.25)
project(example LANGUAGES CXX)

find_package(tercet 0.2 REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE tercet::api)
