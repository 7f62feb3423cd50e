#include "lp/simplex/revised_backend.hpp"

#include <algorithm>
#include <numeric>

namespace tercet::lp {
namespace {

double squared_norm(SparseView vector) {
  return std::transform_reduce(vector.value.begin(), vector.value.end(), vector.value.begin(), 0.0);
}

}  // namespace

RevisedBackend::RevisedBackend(const SparseMatrix& matrix, int threads, int rank, int ranks,
                               const PricingDevices& devices)
    : matrix_(matrix),
      rank_(rank),
      ranks_(ranks),
      columns_(matrix, threads, devices),
      inverse_row_(matrix.rows),
      column_(matrix.rows),
      projected_(matrix.rows),
      scratch_(matrix.rows),
      dense_(matrix.rows) {}

bool RevisedBackend::factorise(State& state) {
  bool repaired = false;
  for (;; repaired = true) {
    const std::vector<Factor::Dependency> dependencies = factor_.factorise(matrix_, state.basic);
    if (dependencies.empty()) break;
    repair(state, dependencies);
  }
  if (repaired) begin(state, edges_);
  return repaired;
}

void RevisedBackend::repair(State& state, std::span<const Factor::Dependency> dependencies) const {
  std::vector<Index> position_of_logical(matrix_.rows, -1);
  for (Index position = 0; position < state.positions(); ++position) {
    const Index i = state.nonbasic[position] - state.structurals();
    if (i >= 0) position_of_logical[i] = position;
  }
  for (const auto [i, missing_row] : dependencies) {
    const Index position = position_of_logical[missing_row];
    state.value[state.basic[i]] = state.row[i].value;
    state.exchange(i, position);
    state.place_at_nearer_bound(position);
    state.row[i].weight = 1;
  }
}

void RevisedBackend::begin(State& state, Edges edges) {
  edges_ = edges;
  owned_ = Positions{0, state.positions()}.share(rank_, ranks_);
  columns_.load(state, owned_);
  row_.value.assign(state.positions(), 0);
  row_.index.resize(state.positions() + 1);
  row_.listed = false;
  products_.assign(edges == Edges::dual ? state.rows() + PackedVector::padding : state.positions(),
                   0);
  if (edges == Edges::dual) return;
  reference_.assign(state.original.size(), 1);
  std::ranges::fill(state.column_weight, 1);
  for (const Index j : state.basic) reference_[j] = 0;
  row_reference_.assign(state.rows(), 0);
}

void RevisedBackend::pack(std::span<const double> dense) {
  std::iota(scratch_.index.begin(), scratch_.index.end(), 0);
  std::ranges::copy(dense, scratch_.value.begin());
  scratch_.count = matrix_.rows;
  scratch_.drop_negligible();
  work_ += 4 * std::int64_t{matrix_.rows};
}

void RevisedBackend::compute_values(State& state) {
  std::ranges::fill(dense_, 0);
  for (Index j = 0; j < matrix_.columns(); ++j) {
    if (state.value[j] != 0) matrix_.column(j).add_to(dense_, -state.value[j]);
  }
  pack(dense_);
  factor_.solve(scratch_.view(), scratch_);
  for (BasicVariable& variable : state.row) variable.value = 0;
  for (Index k = 0; k < scratch_.count; ++k) state.row[scratch_.index[k]].value = scratch_.value[k];
  work_ += 3 * std::int64_t{matrix_.columns()};
}

std::span<const double> RevisedBackend::duals(std::span<const double> costs) {
  pack(costs);
  factor_.solve_transposed(scratch_.view(), scratch_);
  std::ranges::fill(dense_, 0);
  scratch_.view().add_to(dense_, 1);
  return dense_;
}

std::span<const double> RevisedBackend::duals(const State& state) {
  std::ranges::transform(state.basic, dense_.begin(),
                         [&](Index j) { return state.working.cost[j]; });
  return duals(dense_);
}

void RevisedBackend::compute_reduced_costs(State& state) {
  duals(state);
  columns_.multiply(scratch_.view(), row_);
  for (Index position = owned_.first; position < owned_.last; ++position) {
    const Index j = state.nonbasic[position];
    state.reduced[position] = state.is_fixed(j) ? 0 : state.working.cost[j] - row_.value[position];
  }
  work_ += 6 * std::int64_t{owned_.size()};
}

double RevisedBackend::weigh_row(Index i) {
  factor_.solve_leaving(i, inverse_row_);
  return squared_norm(inverse_row_.view());
}

const PivotRow& RevisedBackend::row(Index i) {
  if (edges_ == Edges::dual) {
    columns_.multiply(inverse_row_.view(), row_);
  } else {
    factor_.solve_leaving(i, inverse_row_, projected_.view(), projected_);
    columns_.multiply(inverse_row_.view(), row_, projected_.view(), products_);
  }
  return row_;
}

SparseView RevisedBackend::column(const State& state, Index position) {
  const SparseView entering = matrix_.column(state.nonbasic[position]);
  if (edges_ == Edges::dual) {
    factor_.solve_entering(entering, column_, inverse_row_.view(), products_);
  } else {
    factor_.solve_entering(entering, column_);
    project_column(state, position);
  }
  return column_.view();
}

void RevisedBackend::project_column(const State& state, Index position) {
  const SparseView column = column_.view();
  std::ranges::copy(column.index, projected_.index.begin());
  std::ranges::transform(column.index, column.value, projected_.value.begin(),
                         [&](Index i, double entry) { return row_reference_[i] * entry; });
  projected_.count = column.size();
  projected_.drop_negligible();
  column_weight_ = reference_[state.nonbasic[position]] + squared_norm(projected_.view());
  work_ += 5 * std::int64_t{column_.count};
}

std::span<const double> RevisedBackend::exchange(const State& state, Index i, Index position,
                                                 double pivot) {
  if (edges_ == Edges::primal) row_reference_[i] = reference_[state.nonbasic[position]];
  columns_.exchange(i, position);
  factor_.update(pivot);
  return products_;
}

SparseView RevisedBackend::combine_columns(const State& state, SparseView factors) {
  for (Index k = 0; k < factors.size(); ++k) {
    factor_.add_to_right_side(matrix_.column(state.nonbasic[factors.index[k]]), factors.value[k]);
  }
  factor_.solve({}, scratch_);
  work_ += 40 * std::int64_t{factors.size()};
  return scratch_.view();
}

const PivotRow& RevisedBackend::combine_rows(SparseView factors) {
  factor_.solve_transposed(factors, scratch_);
  columns_.multiply(scratch_.view(), row_);
  return row_;
}

}  // namespace tercet::lp
