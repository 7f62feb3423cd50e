#include "lp/start/first_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/stage_timer.hpp"
#include "lp/simplex/sifting.hpp"

namespace tercet::lp {
namespace {

constexpr int steps_in_a_batch = 20;
/// Before this, the support may stand still only because the steps have not yet reached it.
constexpr int least_steps = 300;
/// The columns left out are priced again at least this often.
constexpr int most_steps_between_sifts = 200;
constexpr int columns_per_row_to_sift = 6;

/// The simplex needs iterations in proportion to the rows, so more steps than this would
/// cost more than they could save.
double most_steps(const ScaledModel& model) { return 2500.0 + model.rows(); }

bool are_usable(Lengths lengths) {
  return std::min(lengths.primal, lengths.dual) > 1e-12 && lengths.primal + lengths.dual < 1e18;
}

}  // namespace

FirstOrder::FirstOrder(const ScaledModel& model, Pivoting& pivoting, const Progress* saved)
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
  if (saved != nullptr) estimate_ = saved->point;
  build(std::move(columns));
  const Lengths data = saddle_->data_norms();
  if (are_usable(data)) weight_ = data.dual / data.primal;
  if (saved == nullptr) return;
  weight_ = saved->weight;
  steps_ = saved->steps;
  wanted_columns_ = saved->wanted_columns;
  next_review_ = std::max(next_review_, steps_ * 4 / 3);
  saddle_->update_support(support_);
}

FirstOrder::Progress FirstOrder::progress() const {
  Progress progress{estimate_, weight_, steps_, wanted_columns_};
  saddle_->store(progress.point);
  return progress;
}

void FirstOrder::build(std::vector<Index> columns) {
  saddle_.emplace(model_, std::move(columns), estimate_);
  step_work_ = saddle_->step_work();
  pivoting_.count_work(25 * step_work_);
}

double FirstOrder::error_of(Lengths step) const {
  return std::sqrt(weight_ * step.primal * step.primal + step.dual * step.dual / weight_);
}

bool FirstOrder::run(double patience) {
  const StageTimer timer("first order");
  const int steps_before = steps_;
  while (!has_settled(patience) && steps_ < most_steps(model_) && pivoting_.may_continue_now()) {
    const double error = error_of(run_batch());
    if (!std::isfinite(error)) {
      steps_ = static_cast<int>(most_steps(model_)) + 1;
      return false;
    }
    if (should_restart(error)) restart();
    last_error_ = error;
    if (steps_ >= next_review_) review();
  }
  saddle_->store(estimate_);
  return steps_ > steps_before;
}

void FirstOrder::review() {
  reviewed_at_ = steps_;
  next_review_ = steps_ * 4 / 3;
  changes_ = saddle_->update_support(support_);
  const Lengths data = saddle_->data_norms();
  accuracy_ = last_error_ / error_of({data.dual / weight_, data.primal * weight_});
}

Lengths FirstOrder::run_batch() {
  Lengths step;
  for (int k = 1; k <= steps_in_a_batch; ++k) {
    const bool first = saddle_->steps_since_restart() == 0;
    step = saddle_->step(weight_, first || k == steps_in_a_batch);
    if (first) first_error_ = last_error_ = error_of(step);
  }
  steps_ += steps_in_a_batch;
  pivoting_.count_work(steps_in_a_batch * step_work_);
  return step;
}

bool FirstOrder::has_settled(double patience) const {
  return reviewed_at_ >= least_steps && changes_ * patience < reviewed_at_;
}

/// On a sufficient fall of the error, on a rise after a fair fall, or after a long time (as in
/// PDLP).
bool FirstOrder::should_restart(double error) const {
  const int since = saddle_->steps_since_restart();
  const bool is_sifted = saddle_->columns() < model_.structurals();
  return error <= 0.2 * first_error_ || (error <= 0.5 * first_error_ && error > last_error_) ||
         since >= 0.36 * steps_ || (is_sifted && since >= most_steps_between_sifts);
}

void FirstOrder::restart() {
  const Lengths moved = saddle_->restart();
  if (are_usable(moved)) weight_ *= std::pow(moved.dual / moved.primal / weight_, 0.9);
  if (model_.structurals() > std::int64_t{columns_per_row_to_sift} * model_.rows()) sift();
}

/// Keeps the columns that are in use or nearly attractive. Fewer columns make each step cheaper,
/// and longer too, since the rows' sums fall.
void FirstOrder::sift() {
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
  wanted_columns_ = std::max(wanted_columns_ / 5 * 2, inside + 3 * model_.rows() + 200);

  const Lengths before = saddle_->point_norms();
  build(least_of(keys, wanted_columns_));
  const Lengths after = saddle_->point_norms();
  if (are_usable(before) && are_usable(after)) {
    weight_ *= (after.dual / before.dual) / (after.primal / before.primal);
  }
}

std::int64_t first_order_work(const ScaledModel& model) {
  const double share = std::min(1.0, 6.0 * (model.rows() + 100) / model.matrix.columns());
  return static_cast<std::int64_t>(0.5 * most_steps(model) * share * model.matrix.entries());
}

}  // namespace tercet::lp
