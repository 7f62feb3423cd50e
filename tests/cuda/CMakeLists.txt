if(NOT TERCET_EMULATION)
  return()
endif()

# The runtime's own tests call it directly, so it is compiled in.
tercet_tests(cuda tercet::emulation)
foreach(part check memory staging stream)
  target_sources(cuda_tests PRIVATE ${PROJECT_SOURCE_DIR}/cuda/runtime/${part}.cpp)
endforeach()
add_dependencies(cuda_tests tercet tercet_cuda_emulated)
