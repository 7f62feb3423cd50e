#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/fit/machine_rates.hpp"

namespace tercet::model {

/// A problem on a layout of a machine.
struct Situation {
  const Engine& engine;
  const Quantities& quantities;
  Layout layout;
  const Machine& machine;
};

/// How the share of some work that a run waits for goes with its layout.
enum class Sharing {
  cores,
  serial,
  ranks,
  threads,
  grid,
  rank_imbalance,
  thread_imbalance,
  chunk_sharers,
  other_ranks,
  tree,
  grid_tree,
  down_grid,
  share_down_grid,
  node_link,
  each_thread,
  beyond_shared_cache,
  beyond_own_caches,
  gpu_or_host,
  gpu_and_host,
};

/// As in formulas and in a model's file: "/ (ranks x threads)".
std::string_view text_of(Sharing sharing);
/// Throws for an unknown one.
Sharing sharing_called(std::string_view text);

/// coefficient x work x sharing; for a time, over the machine's rate for that work.
struct Term {
  double amount(const Situation& situation) const;
  double seconds(const Situation& situation) const;
  Resource resource(const Engine& engine) const;
  bool misses_a_cache() const {
    return sharing == Sharing::beyond_shared_cache || sharing == Sharing::beyond_own_caches;
  }
  bool uses_gpus() const { return sharing >= Sharing::gpu_or_host; }

  std::string work;
  Sharing sharing;
  double gpu_worth = 0;    // how many cores one GPU stands for
  double cache_bytes = 0;  // if it counts only the work that misses a cache
  double coefficient = 1;
};

using Formula = std::vector<Term>;

double amount_of(const Formula& formula, const Situation& situation);
double seconds_of(const Formula& formula, const Situation& situation);
/// With the machine's rates for one core folded into the coefficients, if `is_time`.
std::string describe(const Formula& formula, const Engine& engine, const Machine& machine,
                     bool is_time);

/// The stage that stands for the device stages, and the wait for them, in a run with GPUs.
inline const std::string device_stage = "CPU and GPU";

inline bool is_wait_for_ranks(const std::string& stage) {
  return stage == "MPI" || stage == "idle";
}

/// The terms that may explain each of these, the likeliest first.
Formula stage_candidates(const Engine& engine, const std::string& stage);
Formula count_candidates(const Dependence& count);
Formula memory_candidates(const Engine& engine);

}  // namespace tercet::model
