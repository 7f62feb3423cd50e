#pragma once

#include <variant>

#include "lp/interval.hpp"
#include "lp/solution.hpp"

/// What postsolve must know about each reduction. Undoing a step turns an optimal basic solution
/// of the model after the step into one of the model before it. A `line` numbers a row or column
/// that was saved as it stood at the time. A redundant row needs no step: it is basic with dual 0.
namespace tercet::lp::presolve {

/// Which of a variable's bounds were replaced by tighter ones.
struct Tightened {
  bool lower = false;
  bool upper = false;

  [[nodiscard]] bool holds(BasisStatus status) const {
    return (status == BasisStatus::at_lower && lower) || (status == BasisStatus::at_upper && upper);
  }
};

struct FixedColumn {
  Index column;
  Index line;
  double value;
  double cost;
  BasisStatus status;
  bool either_bound;  ///< Its bounds were equal, so the reduced cost's sign names the status.
};

/// A row with one entry became bounds on its column.
struct SingletonRow {
  Index row;
  Index column;
  double entry;
  Tightened tightened;
};

/// A row could be met only with all its columns at a bound; the steps that fix them follow.
struct ForcingRow {
  Index row;
  Index line;
  BasisStatus side;
};

/// An inequality that some optimum holds at `side` became an equation.
struct TightRow {
  Index row;
  BasisStatus side;
};

/// In an equation with two entries, `kept` took over the bounds of `freed`.
struct TransferredBounds {
  Index row;
  Index kept;
  Index freed;
  Tightened tightened;
  double kept_entry;
  double freed_entry;
};

/// A column whose bounds could not bind was eliminated with an equation.
struct Substitution {
  Index row;
  Index column;
  Index row_line;
  Index column_line;
  double pivot;
  double right_side;
  double cost;
};

/// A column with one entry went into its row's bounds, and its cost into the other columns'.
struct SlackColumn {
  Index row;
  Index column;
  Index row_line;
  double entry;
  double cost;
  Interval row_bounds;
  Interval column_bounds;
};

/// Row `removed` was `ratio` times row `kept`, which took over its bounds.
struct ParallelRow {
  Index kept;
  Index removed;
  double ratio;
  Tightened tightened;
};

/// Column `removed`, cost included, was `ratio` times `kept`, which now stands for
/// x_kept + ratio x_removed.
struct ParallelColumn {
  Index kept;
  Index removed;
  double ratio;
  Interval kept_bounds;
  Interval removed_bounds;
};

/// A row was dropped because `column`, which costs nothing, can always move far enough to meet it.
/// The step that fixes the column where it starts from follows.
struct RelievedRow {
  Index row;
  Index column;
  Index row_line;
  double entry;
  Interval row_bounds;
};

using Step = std::variant<FixedColumn, SingletonRow, ForcingRow, TightRow, TransferredBounds,
                          Substitution, SlackColumn, ParallelRow, ParallelColumn, RelievedRow>;

}  // namespace tercet::lp::presolve
