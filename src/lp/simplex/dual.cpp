#include "lp/simplex/dual.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lp/simplex/column_pass.hpp"
#include "lp/simplex/row_passes.hpp"

namespace tercet::lp {
namespace {

constexpr double usual_smallest_pivot = 1e-7;
constexpr double last_resort_pivot = 1e-10;
constexpr double smallest_optional_pivot = 1e-4;

}  // namespace

DualSimplex::DualSimplex(Pivoting& pivoting, double perturbation)
    : pivoting_(pivoting),
      state_(pivoting.state),
      backend_(pivoting.backend),
      perturbation_(perturbation),
      usual_tolerance_(pivoting.tolerances.primal),
      perturbed_(state_.original.size()),
      residual_(state_.original.size()),
      flips_(state_.original.size()) {}

void DualSimplex::perturb_cost(Index position) {
  const Index j = state_.nonbasic[position];
  if (perturbation_ == 0 || std::exchange(perturbed_[j], 1) != 0) return;
  const double scale = 1 + std::abs(state_.original.cost[j]);
  const double change =
      state_.direction[position] * perturbation_ * scale * pivoting_.random_factor();
  state_.working.cost[j] += change;
  state_.reduced[position] += change;
}

void DualSimplex::start_from(std::span<const double> residuals) {
  flips_at_refresh_ = false;
  for (Index i = 0; i < state_.rows(); ++i) {
    const Index j = state_.basic[i];
    state_.working.cost[j] -= residuals[i];
    const double bound = residuals[i] > 0 ? state_.working.lower[j] : state_.working.upper[j];
    if (j < state_.structurals() || !std::isfinite(bound)) continue;
    residual_[j] = residuals[i];
    held_rows_.push_back(i);
  }
}

void DualSimplex::hold(Index i) {
  BasicVariable& x = state_.row[i];
  const double residual = residual_[state_.basic[i]];
  if (residual > 0) x.upper = x.lower;
  if (residual < 0) x.lower = x.upper;
}

void DualSimplex::reach_dual_feasibility() {
  pivoting_.begin(Edges::dual);
  pivoting_.compute_reduced_costs();
  Index wrong = 0;
  for (Index position = 0; position < state_.positions(); ++position) {
    wrong += static_cast<Index>(state_.attraction(position) > pivoting_.tolerances.dual &&
                                state_.range(state_.nonbasic[position]) == infinity);
  }
  if (wrong == 0) return;

  // A wide box for free variables brings them into the basis first.
  constexpr double free_box = 1000;
  Variables& working = state_.working;
  for (Index j = 0; j < working.size(); ++j) {
    const bool has_lower = std::isfinite(working.lower[j]);
    const bool has_upper = std::isfinite(working.upper[j]);
    const double size = has_lower || has_upper ? 1 : free_box;
    working.lower[j] = has_lower ? 0 : -size;
    working.upper[j] = has_upper ? 0 : size;
  }
  state_.snap_to_bounds();
  run();
  state_.restore_bounds();
}

Status DualSimplex::run() {
  pivoting_.begin(Edges::dual);
  refresh();
  while (pivoting_.may_continue()) {
    if (pivoting_.is_stalling()) {
      perturbation_ = std::max(perturbation_, 10 * pivoting_.tolerances.dual);
      std::ranges::fill(perturbed_, 0);
      refresh();
    }
    if (pivoting_.maintain()) refresh();
    if (const std::optional<Status> status = iterate()) return *status;
  }
  return Status::time_limit;
}

void DualSimplex::refresh() {
  pivoting_.factorise();
  pivoting_.compute_reduced_costs();
  remove_dual_infeasibilities();
  for (Index position = 0; position < state_.positions(); ++position) {
    if (state_.direction[position] != 0) perturb_cost(position);
  }
  backend_.compute_values(state_);
  ranking_.reset(state_.rows());
  for (Index i = 0; i < state_.rows(); ++i) {
    hold(i);
    const BasicVariable& x = state_.row[i];
    ranking_.merits()[i] = Ranking::merit_of(x.violation(), x.weight, pivoting_.tolerances.primal);
  }
  ranking_.refresh();
  pivoting_.note_refresh();
}

void DualSimplex::remove_dual_infeasibilities() {
  const double tolerance = pivoting_.tolerances.dual;
  for (Index position = 0; position < state_.positions(); ++position) {
    if (state_.attraction(position) <= tolerance) continue;
    const Index j = state_.nonbasic[position];
    double& reduced = state_.reduced[position];
    if (std::isfinite(state_.range(j)) && flips_at_refresh_) {
      state_.place(position, reduced < 0);
    } else {
      const double wanted = state_.direction[position] * 10 * tolerance * pivoting_.random_factor();
      state_.working.cost[j] += wanted - reduced;
      reduced = wanted;
    }
  }
}

void DualSimplex::rank_row(Index i) {
  const BasicVariable& x = state_.row[i];
  ranking_.set(i, Ranking::merit_of(x.violation(), x.weight, pivoting_.tolerances.primal));
}

std::optional<Status> DualSimplex::iterate() {
  const Index i = ranking_.best();
  if (i < 0) return push_residual() ? std::nullopt : conclude();
  BasicVariable& x = state_.row[i];
  const double weight = std::max(backend_.weigh_row(i), least_edge_weight);
  if (std::exchange(x.weight, weight) < 0.25 * weight) {  // it may only have looked attractive
    rank_row(i);
    if (ranking_.best() != i) return {};
  }
  const Leaving leaving{i, x.value > x.upper ? 1.0 : -1.0, backend_.row(i)};
  const Breakpoint* const chosen =
      ratio_test(leaving, x.violation() - pivoting_.tolerances.primal / 2);
  if (!state_.is_fixed(state_.basic[i]) && release_before(leaving, chosen)) return {};
  if (chosen == nullptr) return handle_empty_ratio_test(leaving);
  if (!pivot(leaving, *chosen)) handle_bad_pivot(i);
  return {};
}

std::optional<Status> DualSimplex::conclude() {
  if (pivoting_.is_fresh()) return refusals_ == 0 ? Status::optimal : Status::failed;
  refresh();
  return {};
}

/// Removes one residual from a feasible basis, moving only the duals. False if none is left.
bool DualSimplex::push_residual() {
  while (!held_rows_.empty() && residual_[state_.basic[held_rows_.back()]] == 0)
    held_rows_.pop_back();
  if (held_rows_.empty()) return false;
  const Index i = held_rows_.back();
  held_rows_.pop_back();
  state_.row[i].weight = std::max(backend_.weigh_row(i), least_edge_weight);
  const Leaving leaving{i, residual_[state_.basic[i]] > 0 ? 1.0 : -1.0, backend_.row(i)};
  const Breakpoint* const chosen = ratio_test(leaving, 0);
  if (!release_before(leaving, chosen) && chosen->size > smallest_optional_pivot)
    pivot(leaving, *chosen);
  return true;
}

/// Takes the step that brings the row's residual to zero, if that comes before `chosen`.
bool DualSimplex::release_before(const Leaving& leaving, const Breakpoint* chosen) {
  const Index j = state_.basic[leaving.i];
  const double step = leaving.sign * residual_[j];
  if (step <= 0 || (chosen != nullptr && chosen->ratio < step)) return false;
  update_reduced_costs(state_, leaving.row, backend_.owned(), residual_[j]);
  flip_bounds(chosen == nullptr ? breakpoints_.survivors() : breakpoints_.passed(), step);
  state_.working.cost[j] += std::exchange(residual_[j], 0);
  state_.load_bounds(leaving.i);
  rank_row(leaving.i);
  pivoting_.note_flip();
  return true;
}

/// Changes nothing, and returns false, if the pivot cannot be trusted.
bool DualSimplex::pivot(const Leaving& leaving, const Breakpoint& chosen) {
  const Index position = chosen.index;
  const SparseView column = backend_.column(state_, position);
  const auto found = std::ranges::find(column.index, leaving.i);
  const double alpha = found == column.index.end() ? 0 : column.value[found - column.index.begin()];
  if (!pivoting_.pivots_agree(chosen.side * chosen.size, alpha)) return false;

  // A reduced cost of the wrong sign would step backwards, so its cost is shifted instead.
  const Index entering = state_.nonbasic[position];
  if (chosen.slack < 0) state_.working.cost[entering] -= leaving.sign * chosen.side * chosen.slack;
  const double dual_step = leaving.sign * std::max(chosen.ratio, 0.0);
  update_reduced_costs(state_, leaving.row, backend_.owned(), dual_step);
  flip_bounds(breakpoints_.passed(), infinity);

  BasicVariable& x = state_.row[leaving.i];
  const double step = (x.value - (leaving.sign > 0 ? x.upper : x.lower)) / alpha;
  const double weight = x.weight / (alpha * alpha);
  update_basic_variables(state_, column, backend_.exchange(state_, leaving.i, position, alpha),
                         {step, weight, -2 / alpha, pivoting_.tolerances.primal}, ranking_);
  x.value = state_.value[entering] + step;
  x.weight = std::max(weight, least_edge_weight);
  exchange(leaving, position, dual_step);
  pivoting_.count_work(8 * std::int64_t{column.size()});
  pivoting_.note_pivot(chosen.slack);
  return true;
}

void DualSimplex::exchange(const Leaving& leaving, Index position, double dual_step) {
  const Index j = state_.basic[leaving.i];
  const double residual = std::exchange(residual_[j], 0);
  state_.exchange(leaving.i, position);
  state_.place(position, residual == 0 ? leaving.sign > 0 : residual < 0);
  state_.working.cost[j] += residual;
  state_.reduced[position] = state_.is_fixed(j) ? 0 : residual - dual_step;
  perturb_cost(position);
  rank_row(leaving.i);
  refusals_ = 0;
}

const Breakpoint* DualSimplex::ratio_test(const Leaving& leaving, double slope) {
  pivoting_.count_work(2 * pass_work(leaving.row, backend_.owned()) + state_.rows() / 100);
  for (const double smallest : {usual_smallest_pivot, last_resort_pivot}) {
    breakpoints_.start(slope, pivoting_.tolerances.dual);
    collect_breakpoints(state_, leaving.row, backend_.owned(), leaving.sign, smallest,
                        breakpoints_);
    pivoting_.merge(breakpoints_, slope);
    const Breakpoint* const chosen = breakpoints_.choose();
    if (chosen != nullptr || !pivoting_.is_fresh()) return chosen;
  }
  return nullptr;
}

/// A violation that no pivot can mend may be only rounding error, typically in a redundant row.
double DualSimplex::rounding_allowance() const {
  double largest = 0;
  for (const BasicVariable& x : state_.row) largest = std::max(largest, std::abs(x.value));
  for (const double value : state_.value) largest = std::max(largest, std::abs(value));
  return std::min(3 * usual_tolerance_ + 1e-14 * largest, 1e3 * usual_tolerance_);
}

std::optional<Status> DualSimplex::handle_empty_ratio_test(const Leaving& leaving) {
  if (!pivoting_.is_fresh()) {
    refresh();
    return {};
  }
  if (const double violation = state_.row[leaving.i].violation();
      violation <= rounding_allowance()) {
    pivoting_.tolerances.primal = 2 * violation;
    refresh();
    return {};
  }
  pivoting_.certificate.assign(state_.rows(), 0);
  pivoting_.certificate[leaving.i] = leaving.sign;
  if (pivoting_.shortlist != nullptr &&
      pivoting_.shortlist->admit_blockers(pivoting_.certificate)) {
    refresh();
    return {};
  }
  return Status::infeasible;
}

void DualSimplex::handle_bad_pivot(Index i) {
  if (pivoting_.is_fresh()) {
    ranking_.set(i, 0);
    ++refusals_;
    backend_.tighten();
  } else {
    refresh();
  }
}

void DualSimplex::flip_bounds(std::span<const Breakpoint> passed, double step) {
  flips_.clear();
  for (const Breakpoint& point : passed) {
    if (point.ratio >= step) continue;
    const double direction = state_.direction[point.index];
    flips_.push(point.index, direction * state_.range(state_.nonbasic[point.index]));
    state_.place(point.index, direction > 0);
  }
  if (flips_.count == 0) return;
  const SparseView change = backend_.combine_columns(state_, flips_.view());
  update_basic_variables(state_, change, change.value, {1, 0, 0, pivoting_.tolerances.primal},
                         ranking_);
  pivoting_.count_work(6 * std::int64_t{change.size()} + 150 * std::ssize(passed));
}

}  // namespace tercet::lp
