#pragma once

#include <omp.h>

#include <atomic>
#include <cstddef>
#include <exception>

namespace tercet {

/// Calls body(index, thread) for each index below `count`, handing indices to threads in order as
/// they come free. Rethrows the exception of the lowest index that threw, whatever the timing.
template <class Body>
void parallel_for(std::size_t count, int threads, Body body) {
  std::exception_ptr failure;
  std::atomic<std::size_t> first_failed = count;
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (count > 1)
  for (std::size_t index = 0; index < count; ++index) {
    if (index > first_failed) continue;
    try {
      body(index, omp_get_thread_num());
    } catch (...) {
#pragma omp critical(tercet_parallel_for)
      if (index < first_failed) {
        first_failed = index;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tercet
