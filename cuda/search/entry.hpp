#pragma once

#include <memory>
#include <vector>

#include "cuda/host/card.hpp"
#include "search/backend.hpp"
#include "search/memory_plan.hpp"

namespace tercet::search::device {

struct Entry {
  static constexpr const char* symbol = "tercet_gpu_search";

  /// The card's lanes: back ends with a stream each, which share its copies of chunks. Each is
  /// driven by a thread of its own, so that one's kernels run during the other's host work. Its
  /// alignments go to the sink on `options.threads` threads.
  std::vector<std::unique_ptr<Backend>> (*make_lanes)(const gpu::Card& card,
                                                      const SearchOptions& options,
                                                      const Scoring& scoring,
                                                      const MemoryPlan& plan);
};

}  // namespace tercet::search::device
