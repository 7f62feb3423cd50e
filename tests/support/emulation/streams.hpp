#pragma once

#include <cuda_runtime.h>

#include <deque>
#include <functional>
#include <memory>

/// Work is done as late as CUDA allows: only when something waits for it. So a missing wait, or a
/// missing dependency between streams, gives a wrong result.
struct CUstream_st {
  /// Does the work up to that many steps from the stream's beginning.
  void run_until(std::size_t end);
  std::size_t steps_added() const { return steps_done + steps.size(); }

  int card;
  std::deque<std::function<void()>> steps = {};
  std::size_t steps_done = 0;
  cudaError_t failure = cudaSuccess;
};

namespace tercet::emulation {

void finish_all_streams();

}  // namespace tercet::emulation
