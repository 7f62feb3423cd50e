# A project of its own, for Clang, that compiles the readers and little else. jobs/fuzz builds it.
cmake_minimum_required(VERSION 3.25)
project(tercet_fuzzer LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
find_package(OpenMP REQUIRED)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
include_directories(${root}/src ${root}/tests)
add_compile_definitions(HWY_COMPILE_ONLY_STATIC _GLIBCXX_ASSERTIONS)
add_compile_options(-O1 -gline-tables-only -ffunction-sections -fsanitize=fuzzer,address,undefined
                    -fno-sanitize-recover=all)
link_libraries(OpenMP::OpenMP_CXX)

add_executable(fuzzer main.cpp)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer,address,undefined LINKER:--gc-sections)
target_link_libraries(fuzzer PRIVATE boost_iostreams fmt hwy xxhash zstd)

# Adds the sources that match the other arguments, as one unit.
function(add_readers name)
  list(TRANSFORM ARGN PREPEND ${root}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  file(GLOB_RECURSE kernels ${root}/src/*_kernel.cpp)
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  add_library(${name} OBJECT ${sources})
  target_link_libraries(fuzzer PRIVATE ${name})
endfunction()

add_readers(core src/core/*.cpp src/parallel/agreement.cpp src/parallel/one_rank.cpp
            src/parallel/checkpoint/manifest.cpp)
add_readers(search src/search/input/*.cpp src/search/database/chunk.cpp
            src/search/database/database.cpp src/search/database/format.cpp
            src/search/database/layout.cpp)
add_readers(index src/search/seeds/*.cpp src/search/scoring/matrices.cpp
            src/search/scoring/scoring.cpp)
add_readers(qr src/qr/io/*.cpp src/qr/matrix/*.cpp src/qr/kernels/vectors_kernel.cpp)
add_readers(lp src/lp/read/*.cpp src/lp/files/basis_file.cpp src/lp/model.cpp src/lp/names.cpp
            src/lp/problem.cpp)
add_readers(targets tests/fuzz/*target*.cpp)
