#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "lp/model.hpp"
#include "lp/solution.hpp"

namespace tercet::lp {

/// The variables of the computational form
///
///     minimise cost' x  subject to  [A -I] x = 0,  lower <= x <= upper:
///
/// the model's columns, then one logical for each row, whose value is the row's activity.
struct Variables {
  [[nodiscard]] Index size() const { return static_cast<Index>(cost.size()); }

  std::vector<double> cost;
  std::vector<double> lower;
  std::vector<double> upper;
};

/// What every iteration reads and writes for a row, in half a cache line.
struct alignas(32) BasicVariable {
  /// The distance outside the bounds; not positive inside them.
  [[nodiscard]] double violation() const { return std::max(lower - value, value - upper); }

  double value = 0;
  double lower = 0;
  double upper = 0;
  double weight = 1;  ///< Dual steepest edge: the squared norm of this row of B^-1.
};

/// Nonbasic positions [first, last).
struct Positions {
  [[nodiscard]] bool contains(Index position) const { return position >= first && position < last; }
  [[nodiscard]] Index size() const { return last - first; }

  /// Part `part` of `parts` nearly equal ones. They meet at whole cache lines.
  [[nodiscard]] Positions share(int part, int parts) const;

  Index first = 0;
  Index last = 0;
};

/// A vertex, seen as the tableau T = B^-1 N: `basic` names the variable of each row and `nonbasic`
/// that of each column position, x_B = -T x_N, and the reduced costs are c_N - T' c_B. A pivot
/// swaps two variables' places.
///
/// Every rank holds the same State, except that iterations keep `reduced` and `column_weight` up to
/// date only at the positions that the rank owns.
struct State {
  /// Starts from the basis of logicals.
  State(const Variables& variables, Index rows);

  /// Takes any statuses, and adds or drops basic variables until their number is right.
  void set_basis(const Basis& basis);
  [[nodiscard]] Basis basis() const;

  /// Takes back perturbations and shifts. Nonbasic variables go to their nearer bound.
  void restore_costs() { working.cost = original.cost; }
  void restore_bounds();
  /// After the working bounds have changed.
  void snap_to_bounds();

  /// Sizes the arrays by position, and sets the directions, after `nonbasic` was rewritten.
  /// Moves no variable.
  void index_nonbasic();

  /// Puts a nonbasic variable at a bound: the one asked for if it is finite, and zero if neither
  /// is.
  void place(Index position, bool at_upper);
  void place_at_nearer_bound(Index position);
  void load_bounds(Index i);

  /// Swaps the variables' places. The caller places the one that left.
  void exchange(Index i, Index position);

  [[nodiscard]] Index rows() const { return static_cast<Index>(basic.size()); }
  [[nodiscard]] Index positions() const { return static_cast<Index>(nonbasic.size()); }
  [[nodiscard]] Index structurals() const { return original.size() - rows(); }
  [[nodiscard]] double range(Index variable) const {
    return working.upper[variable] - working.lower[variable];
  }
  /// How far a nonbasic variable can move up (+1) or down (-1).
  [[nodiscard]] double room(Index variable, double way) const {
    return way * ((way > 0 ? working.upper : working.lower)[variable] - value[variable]);
  }
  [[nodiscard]] bool is_fixed(Index variable) const {
    return working.upper[variable] == working.lower[variable];
  }

  /// The one way that a nonbasic variable can move, or 0 if it can move both ways or neither.
  [[nodiscard]] double direction_of(Index variable) const {
    if (is_fixed(variable)) return 0;
    return static_cast<int>(value[variable] <= working.lower[variable]) -
           static_cast<int>(value[variable] >= working.upper[variable]);
  }

  /// How fast moving a nonbasic variable off its bound would lower the cost.
  [[nodiscard]] double attraction(Index position) const {
    return direction[position] == 0 ? std::abs(reduced[position])
                                    : -direction[position] * reduced[position];
  }

  [[nodiscard]] double largest_violation() const;
  [[nodiscard]] double largest_attraction() const;

  const Variables& original;
  Variables working;          ///< With the running method's perturbations and shifts.
  std::vector<double> value;  ///< By variable; zero while basic.

  std::vector<Index> basic;
  std::vector<BasicVariable> row;

  /// Sifting leaves some nonbasic variables out of this list; they stay at their values.
  std::vector<Index> nonbasic;
  std::vector<double> reduced;        ///< Kept at zero for a fixed variable.
  std::vector<double> direction;      ///< See direction_of().
  std::vector<double> column_weight;  ///< Primal steepest edge.
};

}  // namespace tercet::lp
