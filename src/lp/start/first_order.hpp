#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/scaled_model.hpp"
#include "lp/start/saddle.hpp"

namespace tercet::lp {

/// Roughly the counted work of an estimate.
std::int64_t first_order_work(const ScaledModel& model);

/// Estimates the optimum by the primal-dual hybrid gradient method, with reflection, Halpern's
/// anchor and restarts (Lu and Yang), in single precision.
class FirstOrder {
 public:
  /// What a checkpoint keeps.
  struct Progress {
    Estimate point;
    double weight = 1;
    int steps = 0;
    Index wanted_columns = 0;
  };

  /// `pivoting` counts the work, and may end it early. `saved` may be null.
  FirstOrder(const ScaledModel& model, Pivoting& pivoting, const Progress* saved);

  /// Each variable that joins or leaves the support saves the simplex a few pivots. Goes on until
  /// the last quarter of the steps made fewer such changes than all the steps over `patience`.
  /// Returns whether the estimate moved.
  bool run(double patience);

  [[nodiscard]] const Estimate& estimate() const { return estimate_; }
  [[nodiscard]] Progress progress() const;
  [[nodiscard]] int steps() const { return steps_; }
  /// The residuals, relative to the costs and the right-hand side.
  [[nodiscard]] double accuracy() const { return accuracy_; }
  [[nodiscard]] std::int64_t step_work() const { return step_work_; }

 private:
  [[nodiscard]] double error_of(Lengths step) const;
  [[nodiscard]] bool has_settled(double patience) const;
  Lengths run_batch();
  [[nodiscard]] bool should_restart(double error) const;
  void restart();
  void review();
  void sift();
  void build(std::vector<Index> columns);

  const ScaledModel& model_;
  Pivoting& pivoting_;
  Estimate estimate_;
  std::optional<Saddle> saddle_;
  std::int64_t step_work_ = 0;
  double weight_ = 1;  ///< Estimates the ratio of the dual to the primal distance still to go.
  double first_error_ = 0;
  double last_error_ = 0;
  double accuracy_ = 1;
  int steps_ = 0;
  int reviewed_at_ = 0;
  int next_review_ = 40;
  Index changes_ = 0;
  std::vector<char> support_;
  Index wanted_columns_;
};

}  // namespace tercet::lp
