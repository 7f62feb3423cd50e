#include "lp/answer/ranging.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/stage_timer.hpp"
#include "lp/factor/factor.hpp"

namespace tercet::lp {
namespace {

/// A tableau entry below this share of its column's largest is rounding error.
constexpr double negligible_entry = 1e-11;

/// A column of the model, or a row's activity.
struct RangedVariable {
  Interval bounds;
  double value;
  double dual;
  BasisStatus status;

  /// The changes that keep the value within its bounds.
  [[nodiscard]] Interval room() const {
    return {std::min(bounds.lower - value, 0.0), std::max(bounds.upper - value, 0.0)};
  }

  /// The changes that keep a nonbasic variable's dual of the right sign.
  [[nodiscard]] Interval dual_room() const {
    if (bounds.is_point()) return {};
    return {status == BasisStatus::at_upper ? -infinity : std::min(-dual, 0.0),
            status == BasisStatus::at_lower ? infinity : std::max(-dual, 0.0)};
  }

  /// Where a bound that the variable does not rest on may go: anywhere on its side of the value.
  [[nodiscard]] Interval idle_bound_range() const {
    if (bounds.is_point()) return bounds;
    if (bounds.is_free()) return {};
    const bool upper_is_nearer = bounds.upper - value < value - bounds.lower;
    return upper_is_nearer ? Interval{value, infinity} : Interval{-infinity, value};
  }

  /// Where the active bound may go without crossing the other.
  [[nodiscard]] Interval uncrossed() const {
    if (bounds.is_point()) return {};
    return status == BasisStatus::at_lower ? Interval{-infinity, bounds.upper}
                                           : Interval{bounds.lower, infinity};
  }
};

std::vector<RangedVariable> ranged_variables(const Model& model, const Solution& optimum) {
  std::vector<RangedVariable> variables;
  variables.reserve(model.columns() + model.rows());
  for (Index j = 0; j < model.columns(); ++j) {
    variables.push_back({column_bounds(model, j), optimum.values[j], optimum.reduced_costs[j],
                         optimum.basis.columns[j]});
  }
  for (Index i = 0; i < model.rows(); ++i) {
    variables.push_back(
        {row_bounds(model, i), optimum.activities[i], optimum.row_duals[i], optimum.basis.rows[i]});
  }
  return variables;
}

SparseMatrix with_logicals(SparseMatrix matrix) {
  for (Index i = 0; i < matrix.rows; ++i) {
    matrix.push(i, -1);
    matrix.end_column();
  }
  return matrix;
}

/// Both kinds of range come from the columns of the tableau T = B^-1 N: moving nonbasic q by t
/// moves basic i by -T_iq t, and raising the cost of basic i by t changes the dual of q by -T_iq t.
class Ranging {
 public:
  Ranging(const Model& model, const Solution& optimum)
      : model_(model),
        variables_(ranged_variables(model, optimum)),
        matrix_(with_logicals(model.matrix)),
        cost_changes_(variables_.size()),
        tableau_column_(model.rows()) {
    for (Index k = 0; k < matrix_.columns(); ++k) {
      if (variables_[k].status == BasisStatus::basic) basic_.push_back(k);
    }
    if (std::ssize(basic_) != model.rows() || !factor_.factorise(matrix_, basic_).empty()) {
      throw RunError("the optimal basis is too nearly singular for ranging");
    }
  }

  std::optional<Ranges> run(const Deadline& deadline) {
    Ranges ranges;
    for (Index k = 0; k < matrix_.columns(); ++k) {
      if (k % 64 == 0 && deadline.passed()) return std::nullopt;
      (k < model_.columns() ? ranges.column_bounds : ranges.row_bounds).push_back(bound_range(k));
    }
    for (Index j = 0; j < model_.columns(); ++j) {
      ranges.costs.push_back(point(model_.cost[j]) + cost_changes_[j]);
    }
    return ranges;
  }

 private:
  /// Narrows cost_changes_ on the way.
  Interval bound_range(Index q) {
    const RangedVariable& moved = variables_[q];
    if (moved.status == BasisStatus::basic) return moved.idle_bound_range();
    cost_changes_[q] = moved.dual_room();
    factor_.solve(matrix_.column(q), tableau_column_);
    const SparseView column = tableau_column_.view();
    double largest = 0;
    for (const double entry : column.value) largest = std::max(largest, std::abs(entry));
    Interval steps;
    for (Index k = 0; k < column.size(); ++k) {
      if (std::abs(column.value[k]) <= negligible_entry * largest) continue;
      const Index basic = basic_[column.index[k]];
      steps = steps & (variables_[basic].room() / -column.value[k]);
      cost_changes_[basic] = cost_changes_[basic] & (moved.dual_room() / -column.value[k]);
    }
    if (moved.status == BasisStatus::at_zero) return moved.idle_bound_range();
    return (point(moved.value) + steps) & moved.uncrossed();
  }

  const Model& model_;
  std::vector<RangedVariable> variables_;
  SparseMatrix matrix_;
  std::vector<Index> basic_;
  std::vector<Interval> cost_changes_;
  Factor factor_;
  PackedVector tableau_column_;
};

}  // namespace

std::optional<Ranges> sensitivity_ranges(const Model& model, const Solution& optimum,
                                         const Deadline& deadline) {
  const StageTimer timer("ranging");
  return Ranging(model, optimum).run(deadline);
}

}  // namespace tercet::lp
