#include "lp/presolve/postsolve.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace tercet::lp::presolve {
namespace {

using enum BasisStatus;

/// The status of factor * x, given that of x.
BasisStatus scaled_status(BasisStatus status, double factor) {
  if (factor > 0 || status == basic || status == at_zero) return status;
  return status == at_lower ? at_upper : at_lower;
}

/// A nonbasic variable with equal bounds is labelled with the bound that its dual presses on, so
/// that the steps can tell which of two coinciding bounds is the active one.
BasisStatus pressed_side(double dual) { return dual >= 0 ? at_lower : at_upper; }

struct Split {
  double second_value;
  BasisStatus first;
  BasisStatus second;
};

/// Shares out a variable that stands for first + second. If it is basic, exactly one part is.
Split split(double total, BasisStatus status, Interval first, Interval second) {
  if (status == at_lower) return {second.lower, at_lower, at_lower};
  if (status == at_upper) return {second.upper, at_upper, at_upper};
  if (status == at_zero) return {0, nonbasic_status(first, 0), nonbasic_status(second, 0)};
  const std::array<Split, 4> corners{{{second.lower, basic, at_lower},
                                      {second.upper, basic, at_upper},
                                      {total - first.lower, at_lower, basic},
                                      {total - first.upper, at_upper, basic}}};
  Split best{0, basic, at_zero};
  double least = infinity;
  for (const Split& corner : corners) {
    if (std::isinf(corner.second_value)) continue;
    const double violation = corner.first == basic ? first.distance(total - corner.second_value)
                                                   : second.distance(corner.second_value);
    if (violation < least) best = corner;
    least = std::min(least, violation);
  }
  return best;
}

class Undo {
 public:
  Undo(const SparseMatrix& lines, Solution& solution)
      : lines_(lines),
        x_(solution.values),
        y_(solution.row_duals),
        d_(solution.reduced_costs),
        column_(solution.basis.columns),
        row_(solution.basis.rows) {}

  void operator()(const FixedColumn& step) {
    x_[step.column] = step.value;
    d_[step.column] = step.cost - lines_.column(step.line).dot(y_);
    column_[step.column] = step.either_bound ? pressed_side(d_[step.column]) : step.status;
  }

  void operator()(const SingletonRow& step) {
    if (!step.tightened.holds(column_[step.column])) return;
    row_[step.row] = scaled_status(column_[step.column], step.entry);
    y_[step.row] = make_basic(step.column) / step.entry;
  }

  /// The row's dual moves from zero just far enough to give every reduced cost its proper sign.
  void operator()(const ForcingRow& step) {
    const SparseView row = lines_.column(step.line);
    const double sign = step.side == at_lower ? 1 : -1;
    Index entering = -1;
    for (Index k = 0; k < row.size(); ++k) {
      const double dual = d_[row.index[k]] / row.value[k];
      if (sign * dual <= sign * y_[step.row]) continue;
      y_[step.row] = dual;
      entering = row.index[k];
    }
    for (Index k = 0; k < row.size(); ++k) {
      column_[row.index[k]] = scaled_status(step.side, -row.value[k]);
    }
    if (entering < 0) return;
    row.add_to(d_, -y_[step.row]);
    make_basic(entering);
    row_[step.row] = step.side;
  }

  void operator()(const TightRow& step) {
    if (row_[step.row] != basic) row_[step.row] = step.side;
  }

  void operator()(const TransferredBounds& step) {
    if (!step.tightened.holds(column_[step.kept])) return;
    column_[step.freed] = scaled_status(column_[step.kept], -step.kept_entry / step.freed_entry);
    const double shift = make_basic(step.kept) / step.kept_entry;
    d_[step.freed] = -step.freed_entry * shift;
    y_[step.row] += shift;
    row_[step.row] = pressed_side(y_[step.row]);
  }

  /// Both saved lines hold the pivot, but its column's value and its row's dual are still zero.
  void operator()(const Substitution& step) {
    x_[step.column] = (step.right_side - lines_.column(step.row_line).dot(x_)) / step.pivot;
    y_[step.row] = (step.cost - lines_.column(step.column_line).dot(y_)) / step.pivot;
    make_basic(step.column);
    row_[step.row] = pressed_side(y_[step.row]);
  }

  /// The shortened row's activity is the full row's plus -entry * x.
  void operator()(const SlackColumn& step) {
    const Split parts = split(lines_.column(step.row_line).dot(x_), row_[step.row], step.row_bounds,
                              -step.entry * step.column_bounds);
    x_[step.column] = parts.second_value / -step.entry;
    column_[step.column] = scaled_status(parts.second, -step.entry);
    d_[step.column] = -step.entry * y_[step.row];
    y_[step.row] += step.cost / step.entry;
    row_[step.row] = parts.first;
    if (!step.row_bounds.is_point()) return;
    if (parts.first == basic) {  // the column is at a bound, but only it can carry the cost
      column_[step.column] = basic;
    }
    row_[step.row] = pressed_side(y_[step.row]);
  }

  void operator()(const ParallelRow& step) {
    if (!step.tightened.holds(row_[step.kept])) return;
    row_[step.removed] = scaled_status(std::exchange(row_[step.kept], basic), step.ratio);
    y_[step.removed] = std::exchange(y_[step.kept], 0) / step.ratio;
  }

  void operator()(const ParallelColumn& step) {
    const Split parts = split(x_[step.kept], column_[step.kept], step.kept_bounds,
                              step.ratio * step.removed_bounds);
    x_[step.kept] -= parts.second_value;
    x_[step.removed] = parts.second_value / step.ratio;
    d_[step.removed] = step.ratio * d_[step.kept];
    column_[step.kept] = parts.first;
    column_[step.removed] = scaled_status(parts.second, step.ratio);
  }

  /// The row that pushes the column furthest is nonbasic in its place. All the duals are zero.
  void operator()(const RelievedRow& step) {
    const double activity = lines_.column(step.row_line).dot(x_);
    const double shortfall = step.row_bounds.nearest(activity) - activity;
    if (shortfall == 0) return;
    x_[step.column] += shortfall / step.entry;
    if (std::exchange(column_[step.column], basic) == basic) row_[last_pushing_row_] = basic;
    row_[step.row] = shortfall > 0 ? at_lower : at_upper;
    last_pushing_row_ = step.row;
  }

 private:
  /// Returns the reduced cost that the column had.
  double make_basic(Index j) {
    column_[j] = basic;
    return std::exchange(d_[j], 0);
  }

  const SparseMatrix& lines_;
  std::vector<double>& x_;
  std::vector<double>& y_;
  std::vector<double>& d_;
  std::vector<BasisStatus>& column_;
  std::vector<BasisStatus>& row_;
  Index last_pushing_row_ = 0;
};

template <class T>
std::vector<T> scattered(const std::vector<T>& kept, const std::vector<Index>& places, Index size) {
  std::vector<T> all(size);
  for (std::size_t k = 0; k < kept.size(); ++k) all[places[k]] = kept[k];
  return all;
}

std::vector<BasisStatus> with_pressed_sides(std::vector<BasisStatus> statuses,
                                            const std::vector<double>& duals,
                                            const std::vector<double>& lower,
                                            const std::vector<double>& upper) {
  for (std::size_t k = 0; k < duals.size(); ++k) {
    if (statuses[k] != basic && lower[k] == upper[k]) statuses[k] = pressed_side(duals[k]);
  }
  return statuses;
}

}  // namespace

Solution postsolve(const Model& original, const Model& reduced, const History& history,
                   const Solution& solution) {
  static_assert(BasisStatus{} == basic, "a removed row is basic until a step says otherwise");
  if (solution.status != Status::optimal && solution.basis.empty()) return solution;
  const Index rows = original.rows();
  const Index columns = original.columns();
  Solution full;
  full.status = solution.status;
  full.statistics = solution.statistics;
  full.values = scattered(solution.values, history.kept_columns, columns);
  full.reduced_costs = scattered(solution.reduced_costs, history.kept_columns, columns);
  full.row_duals = scattered(solution.row_duals, history.kept_rows, rows);
  full.basis.columns = scattered(with_pressed_sides(solution.basis.columns, solution.reduced_costs,
                                                    reduced.column_lower, reduced.column_upper),
                                 history.kept_columns, columns);
  full.basis.rows = scattered(with_pressed_sides(solution.basis.rows, solution.row_duals,
                                                 reduced.row_lower, reduced.row_upper),
                              history.kept_rows, rows);
  Undo undo(history.lines, full);
  std::for_each(history.steps.rbegin(), history.steps.rend(),
                [&](const Step& step) { std::visit(undo, step); });
  return full;
}

}  // namespace tercet::lp::presolve
