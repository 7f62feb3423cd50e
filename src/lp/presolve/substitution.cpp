#include <algorithm>

#include "lp/presolve/reducer.hpp"

namespace tercet::lp::presolve {
namespace {

/// A pivot must be this large beside the largest entry of its row, or of its column.
constexpr double pivot_threshold = 0.01;
/// One substitution may add this many more entries than it removes.
constexpr Index allowed_growth = 6;
/// A longer column with only longer rows would almost surely fill in too much.
constexpr Index short_column = 3;
constexpr Index short_row = 64;

double largest_magnitude(const Line& line) {
  double largest = 0;
  for (const Entry& entry : line) largest = std::max(largest, std::abs(entry.value));
  return largest;
}

}  // namespace

bool Reducer::is_stable_pivot(const Entry& pivot) {
  const double limit = std::abs(pivot.value) / pivot_threshold;
  const double in_row = largest_magnitude(model.matrix.row(pivot.row));
  if (in_row <= limit) return true;
  return in_row * pivot_threshold <= limit &&
         largest_magnitude(model.matrix.column(pivot.column)) <= limit;
}

bool Reducer::causes_little_fill(const Entry& pivot) {
  LinkedMatrix& matrix = model.matrix;
  const std::int64_t width = matrix.row_size(pivot.row) - 1;
  const std::int64_t height = matrix.column_size(pivot.column) - 1;
  std::int64_t room = width + height + 1 + allowed_growth;
  if (width * height <= room) return true;
  for (const Entry& in_column : matrix.column(pivot.column)) {
    if (in_column.row == pivot.row) continue;
    for (const Entry& in_row : matrix.row(pivot.row)) {
      if (matrix.find(in_column.row, in_row.column) == nullptr && --room < 0) return false;
    }
  }
  return true;
}

std::optional<Entry> Reducer::shortest_equation(Index j) {
  std::optional<Entry> best;
  for (const Entry& entry : model.matrix.column(j)) {
    if (!model.row_bounds(entry.row).is_point()) continue;
    if (best && model.matrix.row_size(entry.row) >= model.matrix.row_size(best->row)) continue;
    best = entry;
  }
  return best;
}

bool Reducer::is_implied_free(Index j) {
  const Interval bounds = model.column_bounds(j);
  if (bounds.is_free()) return true;
  const Interval implied = model.implied_bounds(j);
  return covers_lower(implied, bounds) && covers_upper(implied, bounds);
}

bool Reducer::may_be_substituted(Index j) {
  if (model.matrix.column_size(j) <= short_column) return is_implied_free(j);
  for (const Entry& entry : model.matrix.column(j)) {
    if (model.matrix.row_size(entry.row) <= short_row) return is_implied_free(j);
  }
  return false;
}

void Reducer::substitute_if_free(Index j) {
  if (!is_implied_free(j)) return;
  const auto is_good = [&](const Entry& pivot) {
    return is_stable_pivot(pivot) && causes_little_fill(pivot);
  };
  if (const auto pivot = shortest_equation(j)) {
    if (is_good(*pivot)) substitute(*pivot);
    return;
  }
  // A free column moves until a row stops it; if only one can, that row is as good as an equation.
  for (const double direction : {-1.0, 1.0}) {
    if (direction * model.cost[j] > 0) continue;
    const Locks locks = count_locks(j, direction);
    if (locks.count != 1 || !is_good(locks.entry)) continue;
    make_equation(locks.entry.row, locks.side);
    return substitute(locks.entry);
  }
}

void Reducer::move_cost_into_row(const Entry& pivot) {
  const double multiple = model.cost[pivot.column] / pivot.value;
  if (multiple == 0) return;
  model.offset += multiple * model.row_bounds(pivot.row).lower;
  for (const Entry& entry : model.matrix.row(pivot.row)) {
    model.add_cost(entry.column, -multiple * entry.value);
  }
}

void Reducer::substitute(Entry pivot) {
  const Substitution step{pivot.row,
                          pivot.column,
                          save_row(pivot.row),
                          save_column(pivot.column),
                          pivot.value,
                          model.row_bounds(pivot.row).lower,
                          model.cost[pivot.column]};
  history.steps.emplace_back(step);
  move_cost_into_row(pivot);
  model.remove_row(pivot.row);
  model.remove_column(pivot.column);
  const SparseView row = history.lines.column(step.row_line);
  const SparseView column = history.lines.column(step.column_line);
  for (Index r = 0; r < column.size(); ++r) {
    const Index i = column.index[r];
    if (i == pivot.row) continue;
    const double multiple = column.value[r] / pivot.value;
    model.absorb_constant(i, multiple * step.right_side);
    for (Index k = 0; k < row.size(); ++k) {
      if (row.index[k] != pivot.column) model.add_entry(i, row.index[k], -multiple * row.value[k]);
    }
  }
}

}  // namespace tercet::lp::presolve
