#pragma once

#include <cuda_runtime.h>

/// Makes a CUDA runtime call, and throws a RunError that names it if it fails.
#define TERCET_CUDA(call) ::tercet::gpu::check((call), #call)

namespace tercet::gpu {

void check(cudaError_t status, const char* call);

}  // namespace tercet::gpu
