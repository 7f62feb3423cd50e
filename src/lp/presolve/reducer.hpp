#pragma once

#include <cmath>
#include <optional>

#include "lp/presolve/postsolve.hpp"
#include "lp/presolve/working_model.hpp"

namespace tercet::lp::presolve {

/// Two bounds this close count as one. It is far below the simplex's tolerance, because the errors
/// of many reductions add up.
inline double slack_at(double bound) {
  return std::isinf(bound) ? 0 : 1e-10 + 1e-14 * std::abs(bound);
}

/// Whether `implied` makes the lower or the upper one of `bounds` superfluous.
inline bool covers_lower(Interval implied, Interval bounds) {
  return implied.lower >= bounds.lower - slack_at(bounds.lower);
}
inline bool covers_upper(Interval implied, Interval bounds) {
  return implied.upper <= bounds.upper + slack_at(bounds.upper);
}

/// The reduction rules (Andersen and Andersen 1995; Achterberg et al. 2020). Each changes the
/// working model and records how to undo that. Only real constraints ever tighten a bound, so an
/// optimal basis of the reduced model always maps to an optimal basis of the original.
class Reducer {
 public:
  explicit Reducer(const Model& original) : model(original) {}

  WorkingModel model;
  History history;
  /// A rule has found the model infeasible or unbounded. The proof is left to the simplex.
  bool has_no_optimum = false;

  /// Redundant, singleton and forcing rows, and equations with two entries.
  void reduce_row(Index i);
  /// Fixed columns, and those that their cost and their rows' senses decide.
  void reduce_column(Index j);
  /// A quick test that every column that substitute_if_free() takes would pass.
  bool may_be_substituted(Index j);
  /// Eliminates the column with an equation if its bounds cannot bind and little fill-in results.
  void substitute_if_free(Index j);
  /// Moves a column with one entry into its row's bounds.
  void absorb_if_slack(Index j);
  /// Fixes the columns whose reduced cost has one sign for every feasible dual.
  void fix_dominated_columns();
  void merge_parallel_rows();
  void merge_parallel_columns();
  /// Gives a column a far bound just beyond what its rows allow. No feasible basis can rest on it,
  /// so postsolve need not know, but the dual simplex can flip to it. Returns whether it did.
  bool box_column(Index j);

 private:
  /// The rows that stand in the way of a column's moving in one direction.
  struct Locks {
    Index count = 0;  ///< Counted no further than 2.
    Entry entry{};    ///< The last one found, and the bound that it meets.
    BasisStatus side{};
  };

  Index save_row(Index i);
  Index save_column(Index j);
  Tightened tighten(Interval& bounds, Interval by);
  Tightened tighten_column(Index j, Interval by);

  void remove_singleton_row(Index i);
  void remove_forcing_row(Index i, BasisStatus side);
  void remove_doubleton_equation(Index i);
  void make_equation(Index i, BasisStatus side);

  void fix_column(Index j, double value);
  void fix_column_towards(Index j, double direction);
  void relieve_rows(Index j, double direction);
  Locks count_locks(Index j, double direction);

  bool is_implied_free(Index j);
  bool is_stable_pivot(const Entry& pivot);
  bool causes_little_fill(const Entry& pivot);
  std::optional<Entry> shortest_equation(Index j);
  void move_cost_into_row(const Entry& pivot);
  void substitute(Entry pivot);

  void merge_columns(Index kept, Index removed, double ratio);
  bool fix_if_dominated(Index j, Index other, double ratio);
};

}  // namespace tercet::lp::presolve
