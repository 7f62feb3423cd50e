#pragma once

#include <cuda_runtime.h>

#include <functional>

namespace tercet::emulation {

/// An A100's limit, the lowest of the cards that the plugin is built for.
inline constexpr std::size_t most_shared_bytes = 163 << 10;

/// Calls `thread` for each thread of the grid. False if threads waited for each other in vain, as
/// when the lanes of a warp disagree about a shuffle.
///
/// Each warp runs as far as it can before the next starts, and blocks, warps and lanes take turns
/// to go backwards, so that a missing barrier gives a wrong result.
bool run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

}  // namespace tercet::emulation
