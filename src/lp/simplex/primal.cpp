#include "lp/simplex/primal.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lp/simplex/row_passes.hpp"

namespace tercet::lp {
namespace {

/// Stands, in a Breakpoint, for the entering variable's own other bound.
constexpr Index own_bound = -1;

}  // namespace

PrimalSimplex::PrimalSimplex(Pivoting& pivoting, double perturbation)
    : pivoting_(pivoting),
      state_(pivoting.state),
      backend_(pivoting.backend),
      perturbation_(perturbation),
      widened_(state_.original.size()),
      penalty_(state_.rows()),
      cost_changes_(state_.rows()) {}

Status PrimalSimplex::run() {
  pivoting_.begin(Edges::primal);
  refresh();
  std::optional<Status> status;
  while (!status) {
    if (pivoting_.is_stalling()) {
      perturbation_ = std::max(perturbation_, 10 * pivoting_.tolerances.primal);
      std::ranges::fill(widened_, 0);
      refresh();
    }
    if (pivoting_.maintain() || (in_phase_one_ && penalised_ == 0)) refresh();
    status = pivoting_.may_continue() ? iterate() : Status::time_limit;
  }
  for (Index i = 0; i < state_.rows(); ++i) {
    state_.load_bounds(i);
    state_.row[i].weight = 1;
  }
  return *status;
}

void PrimalSimplex::widen_bounds(Index j) {
  if (perturbation_ == 0 || std::exchange(widened_[j], 1) != 0 || state_.is_fixed(j)) return;
  const auto margin = [&](double bound) {
    return perturbation_ * pivoting_.random_factor() * (1 + 0.01 * std::abs(bound));
  };
  state_.working.lower[j] -= margin(state_.working.lower[j]);
  state_.working.upper[j] += margin(state_.working.upper[j]);
}

void PrimalSimplex::refresh() {
  pivoting_.factorise();
  backend_.compute_values(state_);
  for (const Index j : state_.basic) widen_bounds(j);
  classify_rows();
  const double share = in_phase_one_ ? cost_share_ : 1;
  std::ranges::transform(state_.original.cost, state_.working.cost.begin(),
                         [=](double cost) { return share * cost; });
  for (Index i = 0; i < state_.rows(); ++i) state_.working.cost[state_.basic[i]] += penalty_[i];
  pivoting_.compute_reduced_costs();

  ranking_.reset(state_.positions());
  const Positions owned = backend_.owned();
  for (Index position = owned.first; position < owned.last; ++position) {
    ranking_.merits()[position] = Ranking::merit_of(
        state_.attraction(position), state_.column_weight[position], pivoting_.tolerances.dual);
  }
  ranking_.refresh();
  pushed_up_to_ = 0;
  pivoting_.note_refresh();
}

/// Rounding's small violations are absorbed by shifting the bound; larger ones are penalised.
void PrimalSimplex::classify_rows() {
  const double tolerance = pivoting_.tolerances.primal;
  penalised_ = 0;
  for (Index i = 0; i < state_.rows(); ++i) {
    state_.load_bounds(i);
    const BasicVariable& x = state_.row[i];
    penalty_[i] = 0;
    if (x.violation() <= tolerance) continue;
    if (!in_phase_one_ && x.violation() < 100 * tolerance) {
      const Index j = state_.basic[i];
      const bool is_fixed = state_.is_fixed(j);
      if (is_fixed || x.value < x.lower) state_.working.lower[j] = x.value;
      if (is_fixed || x.value > x.upper) state_.working.upper[j] = x.value;
      state_.load_bounds(i);
      continue;
    }
    penalty_[i] = x.value < x.lower ? -1 : 1;
    ++penalised_;
  }
  in_phase_one_ = penalised_ > 0;
}

void PrimalSimplex::rank_position(Index position) {
  if (!backend_.owned().contains(position)) return;
  ranking_.set(position,
               Ranking::merit_of(state_.attraction(position), state_.column_weight[position],
                                 pivoting_.tolerances.dual));
}

std::optional<Status> PrimalSimplex::iterate() {
  const Index best = ranking_.best();
  Entering entering = pivoting_.best_of(
      best < 0 ? Entering{} : Entering{best, ranking_.merits()[best], state_.reduced[best]});
  if (entering.position < 0 && !in_phase_one_) entering = next_superbasic();
  if (entering.position < 0) return conclude();

  const Index position = entering.position;
  const double move = entering.reduced < 0 ? 1 : -1;
  const SparseView column = backend_.column(state_, position);
  const Breakpoint* const chosen = ratio_test(column, entering, move);
  if (chosen == nullptr) return handle_empty_ratio_test(column, position, move);

  if (chosen->index == own_bound) {
    flip(column, position, move);
  } else if (!pivot(column, entering, *chosen)) {
    pivoting_.is_fresh() ? set_aside(position) : refresh();
  }
  return {};
}

/// A variable between its bounds, with a token reduced cost that sends it to the nearer one.
Entering PrimalSimplex::next_superbasic() {
  constexpr double token = 1e-20;
  while (pushed_up_to_ < state_.positions()) {
    const Index position = pushed_up_to_++;
    const Index j = state_.nonbasic[position];
    if (state_.direction[position] != 0 || state_.is_fixed(j)) continue;
    const double up = state_.room(j, 1);
    const double down = state_.room(j, -1);
    if (std::isfinite(std::min(up, down))) return {position, 0, up < down ? -token : token};
  }
  return {};
}

void PrimalSimplex::flip(SparseView column, Index position, double move) {
  const double from = state_.value[state_.nonbasic[position]];
  state_.place(position, move > 0);
  move_rows(column, state_.value[state_.nonbasic[position]] - from);
  rank_position(position);
  drop_penalties(column);
  pivoting_.note_flip();
}

/// Changes nothing, and returns false, if the pivot cannot be trusted.
bool PrimalSimplex::pivot(SparseView column, const Entering& entering, const Breakpoint& chosen) {
  const Index position = entering.position;
  const Index i = column.index[chosen.index];
  const double alpha = column.value[chosen.index];
  const double weight = std::max(backend_.column_weight(), least_edge_weight);
  const PivotRow& row = backend_.row(i);
  if (!pivoting_.pivots_agree(pivoting_.entry_of(row, position), alpha)) return false;

  const double step = std::copysign(std::max(chosen.ratio, 0.0), -entering.reduced);
  const double dual_step = entering.reduced / alpha;
  move_rows(column, step);
  update_primal_pricing(state_, row, backend_.owned(),
                        backend_.exchange(state_, i, position, alpha),
                        {dual_step, 1 / alpha, weight, pivoting_.tolerances.dual}, ranking_);
  pivoting_.count_work(3 * pass_work(row, backend_.owned()) + state_.positions() / 100);
  state_.reduced[position] = -dual_step;
  state_.column_weight[position] = std::max(weight / (alpha * alpha), least_edge_weight);
  const double entering_value = state_.value[state_.nonbasic[position]] + step;
  exchange(i, position, chosen.side > 0);
  state_.row[i].value = entering_value;
  drop_penalties(column);
  refusals_ = 0;
  pivoting_.note_pivot(chosen.slack);
  return true;
}

std::optional<Status> PrimalSimplex::conclude() {
  if (pivoting_.is_fresh()) {
    if (refusals_ > 0) return Status::failed;
    if (!in_phase_one_) return Status::optimal;
    if (cost_share_ == 0) {
      // Nonbasic variables may be a little off their bounds, so a small violation proves nothing.
      if (state_.largest_violation() < 1e4 * pivoting_.tolerances.primal) return Status::failed;
      pivoting_.certificate.assign(penalty_.begin(), penalty_.end());
      return Status::infeasible;
    }
    cost_share_ = cost_share_ > 1e-5 ? cost_share_ * 0.03 : 0;
  }
  refresh();
  return {};
}

const Breakpoint* PrimalSimplex::ratio_test(SparseView column, const Entering& entering,
                                            double move) {
  const double smallest = pivoting_.is_fresh() ? 1e-9 : 1e-7;
  const Index j = state_.nonbasic[entering.position];
  breakpoints_.start(std::abs(entering.reduced), pivoting_.tolerances.primal);
  const double room = state_.room(j, move);
  if (std::isfinite(room)) breakpoints_.add(own_bound, 1, room, 1, infinity);
  double limit = breakpoints_.limit();
  for (Index k = 0; k < column.size(); ++k) {
    const BasicVariable& x = state_.row[column.index[k]];
    const double rate = -move * column.value[k];
    const double size = std::abs(rate);
    const double slacks[] = {x.value - x.lower, x.upper - x.value};
    const auto rises = static_cast<int>(rate > 0);
    const int side = 2 * rises - 1;
    const int penalty = penalty_[column.index[k]];
    if ((penalty == 0) & (slacks[rises] > limit * size)) continue;
    if (size <= smallest || penalty == side) continue;
    if (penalty != 0) breakpoints_.add(k, -side, -slacks[1 - rises], size, 1);
    if (slacks[rises] <= limit * size) breakpoints_.add(k, side, slacks[rises], size, infinity);
    limit = breakpoints_.limit();
  }
  pivoting_.count_work(10 * std::int64_t{column.size()});
  return breakpoints_.choose();
}

std::optional<Status> PrimalSimplex::handle_empty_ratio_test(SparseView column, Index position,
                                                             double move) {
  if (!pivoting_.is_fresh()) {
    refresh();
  } else if (!in_phase_one_) {
    pivoting_.certificate.assign(state_.original.size(), 0);
    pivoting_.certificate[state_.nonbasic[position]] = move;
    for (Index k = 0; k < column.size(); ++k) {
      pivoting_.certificate[state_.basic[column.index[k]]] = -move * column.value[k];
    }
    return Status::unbounded;
  } else if (cost_share_ > 0) {
    cost_share_ = 0;
    refresh();
  } else {
    set_aside(position);
  }
  return {};
}

void PrimalSimplex::set_aside(Index position) {
  if (backend_.owned().contains(position)) ranking_.set(position, 0);
  ++refusals_;
  backend_.tighten();
}

void PrimalSimplex::move_rows(SparseView column, double step) {
  if (step == 0) return;
  for (Index k = 0; k < column.size(); ++k) {
    state_.row[column.index[k]].value -= step * column.value[k];
  }
}

/// The leaving variable keeps its value, which Harris's test may have left just past the bound.
void PrimalSimplex::exchange(Index i, Index position, bool at_upper) {
  const Index leaving = state_.basic[i];
  const double value = state_.row[i].value;
  widen_bounds(state_.nonbasic[position]);
  state_.exchange(i, position);
  state_.place(position, at_upper);
  if ((value - state_.value[leaving]) * (at_upper ? 1 : -1) > 0) state_.value[leaving] = value;
  if (penalty_[i] != 0) {
    state_.working.cost[leaving] -= penalty_[i];
    state_.reduced[position] -= std::exchange(penalty_[i], 0);
    --penalised_;
  }
  if (state_.is_fixed(leaving)) state_.reduced[position] = 0;
  rank_position(position);
}

/// The variables that the step brought into bounds lose their penalty.
void PrimalSimplex::drop_penalties(SparseView column) {
  cost_changes_.clear();
  for (const Breakpoint& point : breakpoints_.passed()) {
    const Index i = column.index[point.index];
    if (penalty_[i] == 0) continue;  // the row that left
    state_.working.cost[state_.basic[i]] -= penalty_[i];
    cost_changes_.push(i, -std::exchange(penalty_[i], 0));
    --penalised_;
  }
  if (cost_changes_.count == 0) return;
  const PivotRow& row = backend_.combine_rows(cost_changes_.view());
  update_primal_pricing(state_, row, backend_.owned(), row.value,
                        {1, 0, 0, pivoting_.tolerances.dual}, ranking_);
}

}  // namespace tercet::lp
