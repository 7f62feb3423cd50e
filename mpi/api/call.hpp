#pragma once

#include <omp.h>

#include "cuda/host/gpus.hpp"
#include "mpi/mpi_communicator.hpp"
#include "parallel/agreement.hpp"
#include "parallel/resources.hpp"
#include "tercet/common.hpp"

namespace tercet::api {

/// Sets OpenMP's default, as the engines expect, and gives the caller's back afterwards.
class DefaultThreads {
 public:
  explicit DefaultThreads(int threads) { omp_set_num_threads(threads); }
  DefaultThreads(const DefaultThreads&) = delete;
  DefaultThreads& operator=(const DefaultThreads&) = delete;
  ~DefaultThreads() { omp_set_num_threads(callers_); }

 private:
  int callers_ = omp_get_max_threads();
};

/// What this rank may use.
struct Share {
  int threads;
  std::uint64_t memory_bytes;
  gpu::Gpus gpus;
};

/// Returns work(ranks, share), with the engines' errors turned into the API's.
template <class Work>
auto call(MPI_Comm handle, Hardware hardware, const Work& work) {
  const auto ranks = communicator_over(handle);
  try {
    const Resources node = share_of_node(*ranks);
    Share share{hardware.threads > 0 ? hardware.threads : node.threads, node.memory_bytes,
                gpu::Gpus(std::max(0, hardware.gpus))};
    share.gpus.check_demand(*ranks);
    const DefaultThreads setting(share.threads);
    return work(*ranks, share);
  } catch (const tercet::Error& error) {
    if (ranks->size() > 1 && dynamic_cast<const AgreedError*>(&error) == nullptr) throw;
    throw Error(static_cast<int>(error.code()), error.what());
  }
}

}  // namespace tercet::api
