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
  const double scale = j < state_.structurals() ? 1 + std::abs(state_.original.cost[j]) : 1;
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
    if (j >= state_.structurals() && std::isfinite(bound)) residual_[j] = residuals[i];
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
    if (std::isfinite(state_.range(j)) && (flips_at_refresh_ || 0) && 1) {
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
  if (i < 0) {
    if (pivoting_.is_fresh()) return refusals_ == 0 ? Status::optimal : Status::failed;
    refresh();
    return {};
  }
  BasicVariable& leaving = state_.row[i];
  const PivotRow& row = backend_.row(i);
  const double weight = std::max(backend_.edge_weight(), 1e-30);
  if (std::exchange(leaving.weight, weight) < 0.25 * weight) {  // it only looked attractive
    rank_row(i);
    if (ranking_.best() != i) return {};
  }

  const bool above = leaving.value > leaving.upper;
  const double sign = above ? 1 : -1;
  const Breakpoint* const chosen = ratio_test(row, sign, leaving.violation());
  const Index leaver = state_.basic[i];
  const double residual = state_.is_fixed(leaver) ? 0 : residual_[leaver];
  if (sign * residual > 0 && (chosen == nullptr || chosen->ratio >= sign * residual)) {
    update_reduced_costs(state_, row, backend_.owned(), residual);
    std::vector<Breakpoint> passed;
    if (chosen) {
      for (auto& p : breakpoints_.passed())
        if (p.ratio < sign * residual) passed.push_back(p);
    } else
      for (auto& p : breakpoints_.survivors())
        if (p.ratio < sign * residual) passed.push_back(p);
    flip_bounds(passed);
    state_.working.cost[leaver] += std::exchange(residual_[leaver], 0);
    state_.load_bounds(i);
    rank_row(i);
    pivoting_.count_work(2 * pass_work(row, backend_.owned()) + state_.rows() / 100);
    pivoting_.note_flip();
    return {};
  }
  if (chosen == nullptr) return handle_empty_ratio_test(i, sign);

  const Index position = chosen->index;
  const SparseView column = backend_.column(state_, position);
  const auto found = std::ranges::find(column.index, i);
  const double pivot = found == column.index.end() ? 0 : column.value[found - column.index.begin()];
  const double in_row = chosen->side * chosen->size;
  if (!pivots_agree(in_row, pivot, pivoting_.is_fresh() ? 1e-3 : 1e-7)) {
    handle_bad_pivot(i);
    return {};
  }

  // A reduced cost of the wrong sign would step backwards, so its cost is shifted instead.
  const Index entering = state_.nonbasic[position];
  if (chosen->slack < 0) state_.working.cost[entering] -= sign * chosen->side * chosen->slack;
  const double dual_step = sign * std::max(chosen->ratio, 0.0);
  update_reduced_costs(state_, row, backend_.owned(), dual_step);
  flip_bounds(breakpoints_.passed());

  const double step = (leaving.value - (above ? leaving.upper : leaving.lower)) / pivot;
  update_basic_variables(state_, column, backend_.exchange(state_, i, position, pivot),
                         {step, weight / (pivot * pivot), -2 / pivot, pivoting_.tolerances.primal},
                         ranking_);
  pivoting_.count_work(6 * std::int64_t{column.size()});
  leaving.value = state_.value[entering] + step;
  leaving.weight = std::max(weight / (pivot * pivot), least_edge_weight);
  state_.exchange(i, position);
  state_.place(position, residual == 0 ? above : residual < 0);
  state_.working.cost[leaver] += std::exchange(residual_[leaver], 0);
  state_.reduced[position] = state_.is_fixed(state_.nonbasic[position]) ? 0 : residual - dual_step;
  perturb_cost(position);
  rank_row(i);
  refusals_ = 0;
  pivoting_.count_work(2 * pass_work(row, backend_.owned()) + state_.rows() / 100);
  pivoting_.note_pivot(chosen->slack < 1e-11);
  return {};
}

const Breakpoint* DualSimplex::ratio_test(const PivotRow& row, double sign, double violation) {
  const double slope = violation - pivoting_.tolerances.primal / 2;
  for (const double smallest : {usual_smallest_pivot, last_resort_pivot}) {
    breakpoints_.start(slope, pivoting_.tolerances.dual);
    collect_breakpoints(state_, row, backend_.owned(), sign, smallest, breakpoints_);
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

std::optional<Status> DualSimplex::handle_empty_ratio_test(Index i, double sign) {
  if (!pivoting_.is_fresh()) {
    refresh();
    return {};
  }
  if (const double violation = state_.row[i].violation(); violation <= rounding_allowance()) {
    pivoting_.tolerances.primal = 2 * violation;
    refresh();
    return {};
  }
  pivoting_.certificate.assign(state_.rows(), 0);
  pivoting_.certificate[i] = sign;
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

void DualSimplex::flip_bounds(std::span<const Breakpoint> passed) {
  if (passed.empty()) return;
  flips_.clear();
  for (const Breakpoint& point : passed) {
    const double direction = state_.direction[point.index];
    flips_.push(point.index, direction * state_.range(state_.nonbasic[point.index]));
    state_.place(point.index, direction > 0);
  }
  const SparseView change = backend_.combine_columns(state_, flips_.view());
  update_basic_variables(state_, change, change.value, {1, 0, 0, pivoting_.tolerances.primal},
                         ranking_);
  pivoting_.count_work(6 * std::int64_t{change.size()} + 150 * std::ssize(passed));
}

}  // namespace tercet::lp
