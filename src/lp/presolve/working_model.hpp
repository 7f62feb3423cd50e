#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "lp/interval.hpp"
#include "lp/presolve/linked_matrix.hpp"

namespace tercet::lp::presolve {

/// The range of a sum of intervals, from which one term can be taken out again.
class IntervalSum {
 public:
  void add(Interval term) { accumulate(term, 1); }
  void remove(Interval term) { accumulate(term, -1); }

  [[nodiscard]] Interval range() const {
    return {open_below_ > 0 ? -infinity : finite_.lower,
            open_above_ > 0 ? infinity : finite_.upper};
  }
  [[nodiscard]] Interval without(Interval term) const {
    IntervalSum rest = *this;
    rest.remove(term);
    return rest.range();
  }

 private:
  void accumulate(Interval term, Index sign) {
    finite_.lower += term.has_lower() ? sign * term.lower : 0;
    finite_.upper += term.has_upper() ? sign * term.upper : 0;
    open_below_ += term.has_lower() ? 0 : sign;
    open_above_ += term.has_upper() ? 0 : sign;
  }

  Interval finite_{0, 0};
  Index open_below_ = 0;
  Index open_above_ = 0;
};

/// Rows or columns that have changed since a rule last looked at them; at first, all.
class Agenda {
 public:
  explicit Agenda(Index count);

  void add(Index item) {
    if (listed_[item] != 0) return;
    listed_[item] = 1;
    items_.push_back(item);
  }
  [[nodiscard]] bool empty() const { return items_.empty(); }
  std::vector<Index> take();

 private:
  std::vector<Index> items_;
  std::vector<std::uint8_t> listed_;
};

/// The model while presolve changes it. Rows and columns keep their original numbers. Every change
/// keeps the rows' activity ranges current and puts what it touches on the agendas.
class WorkingModel {
 public:
  explicit WorkingModel(const Model& model);

  LinkedMatrix matrix;
  std::vector<double> cost;
  double offset;
  Agenda changed_rows;
  Agenda changed_columns;

  [[nodiscard]] Index rows() const { return static_cast<Index>(row_bounds_.size()); }
  [[nodiscard]] Index columns() const { return static_cast<Index>(cost.size()); }
  [[nodiscard]] bool has_row(Index i) const { return has_row_[i] != 0; }
  [[nodiscard]] bool has_column(Index j) const { return has_column_[j] != 0; }
  [[nodiscard]] Index lines_left() const { return lines_left_; }
  [[nodiscard]] Interval row_bounds(Index i) const { return row_bounds_[i]; }
  [[nodiscard]] Interval column_bounds(Index j) const { return column_bounds_[j]; }

  /// The range of a_ij x_j.
  [[nodiscard]] Interval term(const Entry& entry) const {
    return entry.value * column_bounds_[entry.column];
  }
  /// The range of (A x)_i over the columns' bounds.
  const IntervalSum& activity(Index i) {
    if (inexact_[i] != 0) recompute_activity(i);
    return activity_[i];
  }
  /// The bounds on x_j that follow from its rows and the other columns' bounds.
  Interval implied_bounds(Index j);

  void set_row_bounds(Index i, Interval bounds);
  void set_column_bounds(Index j, Interval bounds);
  /// Moves a constant term of row i's activity into its bounds.
  void absorb_constant(Index i, double constant) {
    row_bounds_[i] = row_bounds_[i] - point(constant);
  }
  void add_cost(Index j, double change);
  /// a_ij += change
  void add_entry(Index i, Index j, double change);
  void remove_row(Index i);
  void remove_column(Index j);

  /// What is left, renumbered, and the original numbers of its rows and columns.
  Model extract(std::vector<Index>& kept_rows, std::vector<Index>& kept_columns);

 private:
  void recompute_activity(Index i);
  void remove_term(const Entry& entry);

  std::vector<Interval> row_bounds_;
  std::vector<Interval> column_bounds_;
  std::vector<IntervalSum> activity_;
  std::vector<std::uint8_t> inexact_;
  std::vector<std::uint8_t> has_row_;
  std::vector<std::uint8_t> has_column_;
  Index lines_left_;
};

}  // namespace tercet::lp::presolve
