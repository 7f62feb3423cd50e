#pragma once

#include <memory>
#include <vector>

#include "search/backend.hpp"

namespace tercet::search {

struct Sharer {
  std::unique_ptr<Backend> backend;
  /// The fewest positions that repay its fixed costs.
  std::int64_t least_piece;
};

/// Shares each piece of work between the CPU and devices through one WorkQueue. The CPU's back end,
/// which may be null, runs on the main thread, and each device's on a thread of its own.
std::unique_ptr<Backend> make_shared_backend(Sharer cpu, std::vector<Sharer> devices);

}  // namespace tercet::search
