#include "cuda/runtime/check.hpp"

#include <string_view>

#include "core/error.hpp"

namespace tercet::gpu {

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or CUB would take this failure for its own
  const std::string_view text = call;
  throw RunError("GPU: {} ({})", cudaGetErrorString(status), text.substr(0, text.find('(')));
}

}  // namespace tercet::gpu
