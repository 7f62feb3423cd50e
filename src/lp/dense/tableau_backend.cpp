#include "lp/dense/tableau_backend.hpp"

#include <numeric>
#include <utility>

#include "core/stage_timer.hpp"

namespace tercet::lp::dense {
namespace {

/// One step of refinement leaves the square of the error that it finds, so this much is harmless.
constexpr double tolerable_drift = 1e-8;
constexpr std::int64_t least_pivots_between_rebuilds = 500;

double largest_entry(std::span<const double> numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, std::abs(number));
  return largest;
}

}  // namespace

TableauBackend::TableauBackend(Tableau& start, DeviceList devices, Communicator& ranks,
                               Deadline deadline)
    : start_(start),
      tableau_(start.of_same_shape(devices)),
      ranks_(ranks),
      deadline_(deadline),
      all_rows_(start.rows()) {
  std::iota(all_rows_.begin(), all_rows_.end(), 0);
}

bool TableauBackend::factorise(State& state) {
  if (!worn_) return false;
  rebuild(state);
  begin(state, edges_);
  return true;
}

/// Goes back to the basis of logicals and pivots the basic columns in. Those that turn out to be
/// dependent stay out, and their rows' logicals stay in.
void TableauBackend::rebuild(State& state) {
  const StageTimer timer("dense rebuild");
  const Index structurals = state.structurals();
  if (!was_cut_short_) basis_before_rebuild_ = state.basis();
  std::vector<Index> entering;
  std::vector<Index> leaving;
  for (Index i = 0; i < state.rows(); ++i) {
    state.value[state.basic[i]] = state.row[i].value;
    if (state.basic[i] < structurals) entering.push_back(state.basic[i]);
  }
  for (const Index j : state.nonbasic) {
    if (j >= structurals) leaving.push_back(j - structurals);
  }
  std::ranges::sort(entering);
  std::iota(state.basic.begin(), state.basic.end(), structurals);
  std::iota(state.nonbasic.begin(), state.nonbasic.end(), 0);
  tableau_.assign(start_);
  for (const auto [i, position] : tableau_.pivot_all(entering, leaving, deadline_)) {
    std::swap(state.basic[i], state.nonbasic[position]);
  }
  for (Index i = 0; i < state.rows(); ++i) {
    state.row[i].value = std::exchange(state.value[state.basic[i]], 0);
    state.load_bounds(i);
  }
  state.index_nonbasic();
  was_cut_short_ = ranks_.any(deadline_.passed());
  worn_ = false;
  pivots_ = 0;
  ++rebuilds_;
}

Basis TableauBackend::basis_reached(const State& state) const {
  return was_cut_short_ ? basis_before_rebuild_ : state.basis();
}

/// The weights are the squared norms of the rows of [I T], or of the columns of T stacked on I.
void TableauBackend::begin(State& state, Edges edges) {
  edges_ = edges;
  row_.value.assign(state.positions(), 0);
  is_fixed_.clear();
  for (const Index j : state.nonbasic) is_fixed_.push_back(state.is_fixed(j) ? 1 : 0);
  if (edges == Edges::primal) {
    tableau_.column_squares(state.column_weight);
    for (Index position = owned().first; position < owned().last; ++position) {
      state.column_weight[position] += 1;
    }
    return;
  }
  const std::vector<double> squares = tableau_.row_squares();
  for (Index i = 0; i < state.rows(); ++i) state.row[i].weight = 1 + squares[i];
}

/// A row that is not met by `residual` is made good by its logical: directly if that is basic, and
/// through its column of the tableau if it is not.
void TableauBackend::compute_values(State& state) {
  const Index structurals = state.structurals();
  std::vector<double> x = state.value;
  std::vector<double> by_position(state.positions());
  std::ranges::transform(state.nonbasic, by_position.begin(), [&](Index j) { return -x[j]; });
  const std::vector<double> first = tableau_.times(by_position);
  for (Index i = 0; i < state.rows(); ++i) x[state.basic[i]] = first[i];

  const std::vector<double> negated_activities = start_.times(x);
  const auto residual = [&](Index j) {
    return j < structurals ? 0 : -negated_activities[j - structurals] - x[j];
  };
  std::ranges::transform(state.nonbasic, by_position.begin(), residual);
  const std::vector<double> correction = tableau_.times(by_position);
  for (Index i = 0; i < state.rows(); ++i) {
    state.row[i].value = first[i] + (correction[i] + residual(state.basic[i]));
  }
  if (pivots_ > 0 && largest_entry(correction) > tolerable_drift * (1 + largest_entry(first)))
    worn_ = true;
}

/// c_N - T' c_B by variable, complete on every rank.
std::vector<double> TableauBackend::reduce_once(const State& state, std::span<const double> costs) {
  std::vector<double> basic_costs(state.rows());
  std::ranges::transform(state.basic, basic_costs.begin(), [&](Index j) { return costs[j]; });
  std::vector<double> prices(state.positions());
  tableau_.transposed_times(basic_costs, prices);
  sum_alike(prices, ranks_);
  std::vector<double> reduced(costs.size());
  for (Index position = 0; position < state.positions(); ++position) {
    reduced[state.nonbasic[position]] = costs[state.nonbasic[position]] - prices[position];
  }
  return reduced;
}

/// The logicals' reduced costs give the duals y. The costs less [A -I]' y have the same reduced
/// costs, but are nearly zero on the basis, so the tableau's errors hardly touch them.
std::vector<double> TableauBackend::reduce(const State& state, std::span<const double> costs) {
  const Index structurals = state.structurals();
  std::vector<double> shifted = reduce_once(state, costs);
  std::vector<double> y(state.rows());
  for (Index i = 0; i < state.rows(); ++i) y[i] = shifted[structurals + i] - costs[structurals + i];
  std::vector<double> negated_prices(structurals);
  start_.transposed_times(y, negated_prices);
  sum_alike(negated_prices, ranks_);
  for (Index j = 0; j < structurals; ++j) shifted[j] = costs[j] + negated_prices[j];
  return reduce_once(state, shifted);
}

void TableauBackend::compute_reduced_costs(State& state) {
  const std::vector<double> reduced = reduce(state, state.working.cost);
  for (Index position = owned().first; position < owned().last; ++position) {
    const Index j = state.nonbasic[position];
    state.reduced[position] = state.is_fixed(j) ? 0 : reduced[j];
  }
}

std::vector<double> TableauBackend::duals(const State& state, std::span<const double> costs) {
  const std::vector<double> reduced = reduce(state, costs);
  std::vector<double> y(state.rows());
  std::transform(reduced.begin() + state.structurals(), reduced.end(),
                 costs.begin() + state.structurals(), y.begin(), std::minus{});
  return y;
}

const PivotRow& TableauBackend::without_fixed_entries() {
  for (Index position = owned().first; position < owned().last; ++position) {
    if (is_fixed_[position] != 0) row_.value[position] = 0;
  }
  return row_;
}

double TableauBackend::weigh_row(Index i) {
  tableau_.read_row(i, row_.value);
  const double* const mine = row_.value.data() + owned().first;
  const std::vector<double> squares =
      ranks_.allgather_value(kernels().doubles.dot(mine, mine, owned().size()));
  return std::accumulate(squares.begin(), squares.end(), 1.0);
}

const PivotRow& TableauBackend::row(Index i) {
  if (edges_ == Edges::primal) tableau_.read_row(i, row_.value);
  return without_fixed_entries();
}

SparseView TableauBackend::column(const State& /*state*/, Index position) {
  const std::span<const double> entries = tableau_.fetch_column(position);
  if (edges_ == Edges::primal) {
    column_weight_ = std::transform_reduce(entries.begin(), entries.end(), entries.begin(), 1.0);
  }
  return {all_rows_, entries};
}

std::span<const double> TableauBackend::exchange(const State& state, Index i, Index position,
                                                 double /*pivot*/) {
  tableau_.pivot({i, position}, edges_, products_);
  is_fixed_[position] = state.is_fixed(state.basic[i]) ? 1 : 0;
  worn_ = worn_ || ++pivots_ > least_pivots_between_rebuilds + state.rows();
  work_ += std::int64_t{state.rows()} * owned().size() / 2;
  return products_;
}

SparseView TableauBackend::combine_columns(const State& state, SparseView factors) {
  std::vector<double> by_position(state.positions());
  factors.add_to(by_position, 1);
  combined_ = tableau_.times(by_position);
  return {all_rows_, combined_};
}

const PivotRow& TableauBackend::combine_rows(SparseView factors) {
  std::vector<double> by_row(tableau_.rows());
  factors.add_to(by_row, 1);
  tableau_.transposed_times(std::move(by_row), row_.value);
  return without_fixed_entries();
}

}  // namespace tercet::lp::dense
