// Copies and launches.

#include <map>
#include <vector>

#include "support/emulation/blocks.hpp"
#include "support/emulation/cards.hpp"
#include "support/emulation/memory.hpp"
#include "support/emulation/streams.hpp"

namespace tercet::emulation {
namespace {

std::map<std::pair<int, const void*>, std::size_t> shared_bytes_allowed;  // by card and kernel

struct Runs {
  std::size_t extent(std::size_t pitch) const { return (count - 1) * pitch + length; }
  void copy(const void* from, std::size_t from_pitch, void* to, std::size_t to_pitch) const {
    for (std::size_t run = 0; run < count; ++run) {
      std::memcpy(static_cast<std::byte*>(to) + run * to_pitch,
                  static_cast<const std::byte*>(from) + run * from_pitch, length);
    }
  }

  std::size_t length;
  std::size_t count;
};

bool is_launchable(const cudaLaunchConfig_t& config, const void* kernel) {
  const auto [width, height, depth] = config.blockDim;
  const auto allowed = shared_bytes_allowed.emplace(std::pair(current_card(), kernel), 48 << 10);
  return width * height * depth - 1 < 1024 && depth <= 64 && config.gridDim.x - 1 < INT32_MAX &&
         config.gridDim.y - 1 < 65535 && config.gridDim.z - 1 < 65535 &&
         config.dynamicSmemBytes <= allowed.first->second;
}

}  // namespace

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel,
                   std::function<void()> thread) {
  const auto hold = lock_runtime();
  if (!is_launchable(config, kernel))
    return refuse(cudaErrorInvalidConfiguration, "a launch exceeds the card's limits");
  static long faulty_launches = 0;
  const bool crashes =
      fault_of(current_card()) == Fault::crash && faulty_launches++ >= launches_before_crash();
  return enqueue(config.stream, {}, [=, thread = std::move(thread)] {
    if (crashes) {
      config.stream->failure = cudaErrorLaunchFailure;
    } else if (!run_grid(config, thread)) {
      config.stream->failure = refuse(cudaErrorLaunchFailure, "a warp's lanes did not all meet");
    }
  });
}

}  // namespace tercet::emulation

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute /*attribute*/, int value) {
  using namespace tercet::emulation;
  const auto hold = lock_runtime();
  if (std::cmp_greater(value, most_shared_bytes)) return cudaErrorInvalidValue;
  shared_bytes_allowed[{current_card(), kernel}] = value;
  return cudaSuccess;
}

/// As in CUDA, ordinary host memory has been read, or written, when the call returns.
cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  using namespace tercet::emulation;
  const auto hold = lock_runtime();
  const Runs runs{width, height};
  const int source = place_of(from, runs.extent(from_pitch));
  const int destination = place_of(to, runs.extent(to_pitch));
  if (source == across_an_edge || destination == across_an_edge || width > from_pitch ||
      width > to_pitch)
    return refuse(cudaErrorInvalidValue, "a copy runs past the end of an allocation or a row");
  auto staged = std::make_shared<std::vector<std::byte>>();
  if (source == in_ordinary_memory) {
    staged->resize(width * height);
    runs.copy(from, from_pitch, staged->data(), width);
    from = staged->data();
    from_pitch = width;
  }
  const bool is_lost =
      destination < 0 && fault_of(source) == Fault::corrupt && width * height >= 64;
  const cudaError_t status = enqueue(stream, {}, [=, kept = std::move(staged)] {
    if (is_lost) return runs.copy(std::vector<std::byte>(width).data(), 0, to, to_pitch);
    runs.copy(from, from_pitch, to, to_pitch);
  });
  return status == cudaSuccess && destination == in_ordinary_memory ? cudaStreamSynchronize(stream)
                                                                    : status;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  return tercet::emulation::enqueue(stream, {memory, static_cast<std::byte*>(memory) + bytes},
                                    [=] { std::memset(memory, value, bytes); });
}
