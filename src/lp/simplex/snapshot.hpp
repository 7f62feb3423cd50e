#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lp/saves.hpp"
#include "lp/simplex/pivoting.hpp"
#include "lp/start/first_order.hpp"

namespace tercet::lp {

/// Where an approach stands between two iterations, in a form that does not depend on the ranks. A
/// basis alone would lose the dual simplex its shifted costs, and with them its progress.
struct Snapshot {
  enum class Phase : std::uint8_t { estimate, dual_phase_one, dual, primal };

  explicit Snapshot(FirstOrder::Progress progress = {}) : estimate(std::move(progress)) {}
  explicit Snapshot(const Pivoting& pivoting);

  /// Nothing if the slot is empty, or if another version's presolve left a model of another size.
  static std::optional<Snapshot> saved_in(const SaveStage& saves, int slot,
                                          const ScaledModel& model);
  [[nodiscard]] Bytes packed() const;
  /// In any phase but the estimate.
  void restore(State& state) const;

  Phase phase = Phase::estimate;
  bool is_warm = false;  ///< Whether the plan was made for a warm start.
  std::int64_t work = 0;
  std::int64_t iterations = 0;
  FirstOrder::Progress estimate;
  Basis basis;
  std::vector<double> values;  ///< By variable: its value or, if it is basic, its dual weight.
  std::vector<double> costs;   ///< The working costs of the dual's second phase.
};

}  // namespace tercet::lp
