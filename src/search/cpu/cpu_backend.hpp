#pragma once

#include <memory>

#include "search/backend.hpp"
#include "search/memory_plan.hpp"

namespace tercet::search {

std::unique_ptr<Backend> make_seeded_backend(const SearchOptions& options, const Scoring& scoring,
                                             const MemoryPlan& plan);
std::unique_ptr<Backend> make_exact_backend(const SearchOptions& options, const Scoring& scoring);

/// The back end for this rank's threads.
inline std::unique_ptr<Backend> make_cpu_backend(const SearchOptions& options,
                                                 const Scoring& scoring, const MemoryPlan& plan) {
  return options.mode == Mode::exact ? make_exact_backend(options, scoring)
                                     : make_seeded_backend(options, scoring, plan);
}

}  // namespace tercet::search
