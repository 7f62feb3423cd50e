#include "lp/start/first_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/stage_timer.hpp"

#include "lp/simplex/sifting.hpp"
#include "lp/start/saddle.hpp"

namespace tercet::lp {
namespace {

constexpr int steps_in_a_batch = 20;

/// The simplex needs iterations in proportion to the rows, and the best split of the work between
/// the two methods is near a half each.
double most_steps(const ScaledModel& model) { return 2500 + 1.0 * model.rows(); }

bool are_usable(Lengths lengths) {
  return std::min(lengths.primal, lengths.dual) > 1e-12 && lengths.primal + lengths.dual < 1e18;
}

class FirstOrderRun {
 public:
  FirstOrderRun(const ScaledModel& model, Pivoting& pivoting);
  Estimate run() &&;

 private:
  [[nodiscard]] double error_of(Lengths step) const {
    return std::sqrt(weight_ * step.primal * step.primal + step.dual * step.dual / weight_);
  }
  bool has_settled();
  Lengths run_batch();
  [[nodiscard]] bool should_restart(double error) const;
  void restart();
  void sift();
  void build(std::vector<Index> columns);

  const ScaledModel& model_;
  Pivoting& pivoting_;
  Estimate estimate_;
  std::optional<Saddle> saddle_;
  double weight_ = 1;  ///< Estimates the ratio of the dual to the primal distance still to go.
  double first_error_ = 0;
  double last_error_ = 0;
  int steps_ = 0;
  int next_review_ = 2 * steps_in_a_batch;
  std::vector<char> support_;
  Index wanted_columns_;
};

FirstOrderRun::FirstOrderRun(const ScaledModel& model, Pivoting& pivoting)
    : model_(model),
      pivoting_(pivoting),
      estimate_{std::vector<double>(model.structurals()), std::vector<double>(model.rows())},
      support_(model.variables.size()),
      wanted_columns_(model.structurals()) {
  std::vector<Index> columns(model.structurals());
  std::iota(columns.begin(), columns.end(), 0);
  for (const Index j : columns) {
    estimate_.values[j] = std::clamp(0.0, model.variables.lower[j], model.variables.upper[j]);
  }
  build(std::move(columns));
  const Lengths data = saddle_->data_norms();
  if (are_usable(data)) weight_ = data.dual / data.primal;
}

void FirstOrderRun::build(std::vector<Index> columns) {
  saddle_.emplace(model_, std::move(columns), estimate_);
  pivoting_.count_work(12 * saddle_->step_work());
}

Estimate FirstOrderRun::run() && {
  for (;;) {
    const Lengths step = run_batch();
    if (!std::isfinite(error_of(step))) return std::move(estimate_);
    if (!pivoting_.may_continue_now() || steps_ >= most_steps(model_) || has_settled()) break;
    if (should_restart(error_of(step))) restart();
    last_error_ = error_of(step);
  }
  saddle_->store(estimate_);
  return std::move(estimate_);
}

Lengths FirstOrderRun::run_batch() {
  Lengths step;
  for (int k = 1; k <= steps_in_a_batch; ++k) {
    const bool first = saddle_->steps_since_restart() == 0;
    step = saddle_->step(weight_, first || k == steps_in_a_batch);
    if (first) first_error_ = last_error_ = error_of(step);
  }
  steps_ += steps_in_a_batch;
  pivoting_.count_work(steps_in_a_batch * saddle_->step_work());
  return step;
}

/// Each variable that joins or leaves the support saves the simplex a few pivots. Once a stretch of
/// steps has changed too few to pay for itself, the rest is left to the simplex.
bool FirstOrderRun::has_settled() {
  if (steps_ < next_review_) return false;
  next_review_ = steps_ * 4 / 3;
  const Index changes = saddle_->update_support(support_);
  return changes * 8 < steps_;
}

bool FirstOrderRun::should_restart(double error) const {
  const int since = saddle_->steps_since_restart();
  const bool is_sifted = saddle_->columns() < model_.structurals();
  return error <= 0.2 * first_error_ || (error <= 0.5 * first_error_ && error > last_error_) ||
         since >= 0.36 * steps_ || (is_sifted && since >= 200);
}

void FirstOrderRun::restart() {
  const Lengths moved = saddle_->restart();
  if (are_usable(moved)) weight_ *= std::pow(moved.dual / moved.primal / weight_, 0.9);
  if (model_.structurals() > 6 * model_.rows()) sift();
}

/// Keeps the columns that are in use or nearly attractive. Fewer columns make each step cheaper,
/// and longer too, since the rows' sums fall.
void FirstOrderRun::sift() {
  saddle_->store(estimate_);
  const Variables& variables = model_.variables;
  std::vector<double> keys(model_.structurals());
  Index inside = 0;
  for (Index j = 0; j < model_.structurals(); ++j) {
    double& x = estimate_.values[j];
    const double reduced = variables.cost[j] - model_.matrix.column(j).dot(estimate_.duals);
    const double bound = reduced > 0 ? variables.lower[j] : variables.upper[j];
    const bool rests = std::abs(x - bound) <= Estimate::precision * std::abs(x);
    keys[j] = rests ? std::abs(reduced) : -infinity;
    inside += static_cast<Index>(!rests);
  }
  pivoting_.count_work(2 * std::int64_t{model_.matrix.entries()} + 40 * std::ssize(keys));
  wanted_columns_ = std::max<Index>(wanted_columns_ * 0.4, inside + 3 * model_.rows() + 200);

  const Lengths before = saddle_->point_norms();
  build(least_of(keys, wanted_columns_));
  const Lengths after = saddle_->point_norms();
  if (are_usable(before) && are_usable(after)) {
    weight_ *= (after.dual / before.dual) / (after.primal / before.primal);
  }
}

}  // namespace

std::int64_t first_order_work(const ScaledModel& model) {
  const double share = std::min(1.0, 6.0 * (model.rows() + 100) / model.matrix.columns());
  return static_cast<std::int64_t>(0.5 * most_steps(model) * share * model.matrix.entries());
}

Estimate estimate_optimum(const ScaledModel& model, Pivoting& pivoting) {
  const StageTimer timer("first order");
  return FirstOrderRun(model, pivoting).run();
}

}  // namespace tercet::lp
