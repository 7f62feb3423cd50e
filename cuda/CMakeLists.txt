add_subdirectory(host)

# Makes the plugin `target`. The tests make a second one, for the emulation, from the same sources.
function(tercet_gpu_plugin target)
  set(root ${PROJECT_SOURCE_DIR}/cuda)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/*.cpp ${root}/*.cu)
  list(FILTER sources EXCLUDE REGEX "/cuda/(host|benchmark)/")
  add_library(${target} MODULE ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE TERCET_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${target} PRIVATE tercet::search tercet::qr tercet::lp)
  target_link_options(${target} PRIVATE LINKER:--no-undefined,--exclude-libs,ALL)
endfunction()

if(NOT TERCET_CUDA)
  return()
endif()

# CMake 3.25.1 does not know this flag.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)

# nvcc does not take the host compiler's warning flags. Its warning 554 is about conversion
# operators that a constraint has already removed.
get_directory_property(host_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
set(device_options --expt-relaxed-constexpr --diag-suppress=554 -Xcompiler=-Wall,-Wextra
                   -Xptxas=--warn-on-spills $<$<BOOL:${TERCET_WERROR}>:--Werror=all-warnings>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_options}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${device_options}>")

tercet_gpu_plugin(tercet_cuda)
target_link_libraries(tercet_cuda PRIVATE CUDA::cudart_static CUDA::cublas)

if(TERCET_TESTS)
  add_subdirectory(benchmark)
endif()
