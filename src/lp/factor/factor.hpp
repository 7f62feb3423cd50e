#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lp/factor/markowitz.hpp"
#include "lp/factor/packed_vector.hpp"
#include "lp/factor/singletons.hpp"
#include "lp/factor/triangle.hpp"
#include "lp/model.hpp"

namespace tercet::lp {

/// B = L U D for a basis B, with Forrest-Tomlin updates.
///
/// Each pivot has a slot, and both triangles are stored in slot order. An update retires the slot
/// of the column that leaves and appends a new one, which adds a row to L (the row eta) and a
/// column to U (the spike) and moves nothing. Outside, rows keep their numbers and columns their
/// positions in the basis. A right-hand side may name an index twice, and may be the result's own
/// view.
class Factor {
 public:
  /// The column at `position` depends on the others; the unit vector of `row` would not.
  struct Dependency {
    Index position;
    Index row;
  };

  struct Workspace {
    std::int64_t estimated = 0;
    std::int64_t used = 0;
  };

  /// A column that elimination leaves with no entry of `smallest_pivot` counts as dependent.
  explicit Factor(double smallest_pivot = 1e-10) : rule_{.smallest = smallest_pivot} {}

  /// Factorises columns `basic` of `matrix`. The factors can be used only if nothing is returned.
  std::vector<Dependency> factorise(const SparseMatrix& matrix, std::span<const Index> basic);

  /// result = B^-1 rhs
  void solve(SparseView rhs, PackedVector& result);
  /// Adds factor * term to the right-hand side of the solve() that follows.
  void add_to_right_side(SparseView term, double factor);
  /// result = B^-T rhs
  void solve_transposed(SparseView rhs, PackedVector& result);

  /// solve() for the column that is about to enter.
  void solve_entering(SparseView column, PackedVector& result);
  /// Also gives B^-1 other, at result's indices only, in as much room as `result` has.
  void solve_entering(SparseView column, PackedVector& result, SparseView other,
                      std::span<double> other_result);

  /// Row `position` of B^-1, for the column that is about to leave.
  void solve_leaving(Index position, PackedVector& result);
  /// Also gives B^-T other.
  void solve_leaving(Index position, PackedVector& result, SparseView other,
                     PackedVector& other_result);

  /// Replaces the column of the last solve_leaving() by that of the last solve_entering(), whose
  /// result held `pivot` at that position.
  void update(double pivot);

  /// Whether to factorise again: the updates are inaccurate, take too much memory, or now cost more
  /// than they save.
  [[nodiscard]] bool worn() const;

  /// Trades sparsity for stability in later factorisations. False if there is no more to trade.
  bool raise_threshold();

  [[nodiscard]] Index updates() const { return lower_.border.rows(); }
  [[nodiscard]] std::int64_t work() const { return work_.total; }
  /// The largest estimate and the largest use so far, in entries.
  [[nodiscard]] Workspace workspace() const { return workspace_; }

 private:
  /// What a solve needs at its end, kept together.
  struct Slot {
    Index row;
    Index position;
    double inverse_pivot;  ///< Zero once retired.
  };

  void resize(Index size);
  void factorise_kernel();
  std::vector<Dependency> assign_slots();
  void build_lower(const SparseMatrix& matrix, std::span<const Index> basic);
  void build_upper(const SparseMatrix& matrix, std::span<const Index> basic);

  template <class Value>
  void load_rows(SparseView rhs, Value unit, SlotVector<Value>& x) const;
  template <class Value>
  void load_positions(SparseView rhs, Value unit, SlotVector<Value>& x) const;
  template <class Value>
  void save_half_solved(SlotVector<Value>& x, PackedVector& saved);
  template <class Value, class Take>
  Index unload(SlotVector<Value>& x, const SlotSet& ignored, Take take);
  void finish_solve(PackedVector& result);
  void finish_transposed_solve(PackedVector& half_solved, PackedVector& result);

  Index size_ = -1;
  Index capacity_ = 0;  ///< Slots.
  PivotRule rule_;
  Singletons singletons_;
  Markowitz markowitz_;
  std::vector<Step> steps_;
  Triangle lower_;
  Triangle upper_;  ///< U transposed.
  std::vector<Slot> slots_;
  std::vector<Index> slot_of_row_;
  std::vector<Index> slot_of_position_;
  SlotSet retired_;   ///< These stand for no position,
  SlotSet appended_;  ///< and these for no row.

  SlotVector<double> single_;
  SlotVector<ValuePair> pair_;
  PackedVector spike_;    ///< L^-1 times the entering column, by slot.
  PackedVector row_eta_;  ///< The leaving row of (U D)^-1, by slot.
  PackedVector discarded_;
  Index leaving_ = -1;
  bool inaccurate_ = false;

  SolveWork work_;
  std::int64_t factorisation_work_ = 0;
  std::int64_t most_update_entries_ = 0;
  double growth_ = 3;  ///< Workspace used for each entry of the last kernel.
  Workspace workspace_;
};

}  // namespace tercet::lp
