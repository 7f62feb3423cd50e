cmake_minimum_required(VERSION 3.25)
project(tercet VERSION 0.2.0 LANGUAGES C CXX)

option(TERCET_TESTS "Build the test suite" ON)
option(TERCET_EMULATION "Test the GPU code on the CPU; sanitizers cannot follow its fibers" ON)
option(TERCET_SANITIZE "Check with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TERCET_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# An installed tree keeps finding libraries that came from a cluster's modules.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
# Debian names its builds of ScaLAPACK, and the packages of the launchers, after the MPI.
if(MPI_CXX_LIBRARIES MATCHES mpich)
  set(mpi_family mpich)
else()
  set(mpi_family openmpi)
endif()
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED COMPONENTS iostreams program_options)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

find_package(CUDAToolkit 12 QUIET)
option(TERCET_CUDA "Build the GPU plugin (default: if the CUDA toolkit is found)" ${CUDAToolkit_FOUND})
if(TERCET_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "Code for the A100 and the H100, and PTX")
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  enable_language(CUDA)
endif()

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${TERCET_WERROR}>:-Werror>)
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-subobject-linkage) # GCC takes the joined sources for headers
endif()
# Highway targets worth their compile time: AVX-512 with byte permutes, AVX-512, AVX2, NEON, portable.
add_compile_definitions(HWY_WANT_AVX3_DL "HWY_DISABLED_TARGETS=(HWY_SSE4|HWY_SSSE3)")

if(TERCET_SANITIZE)
  # Made to compile quickly, for CI: one vector target, the machine's best, and none of the
  # checks on pointers that AddressSanitizer makes anyway. Checks of scope keep vectors in memory.
  add_compile_definitions(HWY_COMPILE_ONLY_STATIC)
  add_compile_options(-march=native -ffp-contract=off -fsanitize=address,undefined
                      -fno-sanitize=null,vptr,pointer-overflow,object-size -fno-sanitize-recover=all
                      -fno-sanitize-address-use-after-scope)
  add_link_options(-fsanitize=address,undefined)
endif()

# Sets `result` to the C++ sources below the current folder. Highway includes a *_kernel.cpp once
# for each vector target, so those stay out of unity builds.
function(tercet_sources result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *_kernel.cpp)
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Makes the current folder the static library tercet::NAME, which links the other arguments.
function(tercet_library name)
  tercet_sources(sources)
  add_library(tercet_${name} STATIC ${sources})
  add_library(tercet::${name} ALIAS tercet_${name})
  target_link_libraries(tercet_${name} PUBLIC ${ARGN})
endfunction()

foreach(folder src/core src/parallel src/search src/qr src/lp src/model mpi cuda src/api src/cli src/glpsol)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

add_subdirectory(mpi/simulated)
add_subdirectory(jobs/bench)
add_subdirectory(jobs/package)

if(TERCET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
