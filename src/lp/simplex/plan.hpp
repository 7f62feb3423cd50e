#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lp/simplex/scaled_model.hpp"
#include "lp/simplex/simplex.hpp"

namespace tercet::lp {

/// One way to solve a model.
struct Approach {
  enum class Kind : std::uint8_t {
    dual,
    primal,
    guided,  ///< The dual simplex from a first-order estimate of the optimum.
    warm,    ///< Whichever method the starting basis suits.
  };

  [[nodiscard]] std::string name() const;

  Kind kind;
  bool sifts = false;
  unsigned seed = 0;  ///< Of the perturbation.
  int slot = 0;       ///< Of the checkpoint: its place in the plan.
};

struct Plan {
  std::vector<Approach> approaches;  ///< The most promising first.
  /// With no race, the first approach gets this much work before the second takes over.
  std::int64_t trial_work = INT64_MAX;
  bool splits_columns = false;
  bool suits_devices = false;
  std::int64_t most_ranks = INT64_MAX;  ///< That share the columns.
};

Plan plan_for(const ScaledModel& model, const SimplexOptions& options, bool is_warm);

}  // namespace tercet::lp
