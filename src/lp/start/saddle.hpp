#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lp/simplex/scaled_model.hpp"
#include "lp/start/sliced_matrix.hpp"

namespace tercet::lp {

/// A point near the optimum, but no vertex, and feasible only roughly.
struct Estimate {
  /// Relative; a value this near a bound is at it.
  static constexpr double precision = 1e-6;

  std::vector<double> values;  ///< By structural column.
  std::vector<double> duals;   ///< By row.
};

/// A length in the primal space and one in the dual.
struct Lengths {
  double primal = 0;
  double dual = 0;
};

/// The saddle-point form of a model in some of its columns, the others held at their values. Pock
/// and Chambolle's scaling bounds the matrix's norm by one, so no step size has to be searched for.
class Saddle {
 public:
  Saddle(const ScaledModel& model, std::vector<Index> columns, const Estimate& start);

  /// One iteration, with primal step 1 / weight and dual step weight. If `measured`, returns how
  /// far the plain step went.
  Lengths step(double weight, bool measured);

  /// Anchors the iteration at the last measured step. Returns how far the anchor moved.
  Lengths restart();

  /// Writes out the last measured step.
  void store(Estimate& estimate) const;

  /// Notes which columns are between their bounds and which rows have a dual, in `support`, by
  /// variable. Returns how many of those answers changed.
  Index update_support(std::vector<char>& support) const;

  /// The norms of the right-hand side (primal) and of the costs (dual).
  [[nodiscard]] Lengths data_norms() const;
  [[nodiscard]] Lengths point_norms() const;
  [[nodiscard]] int steps_since_restart() const { return steps_; }
  [[nodiscard]] std::int64_t step_work() const;
  [[nodiscard]] Index columns() const { return static_cast<Index>(active_.size()); }

 private:
  /// Where each row or column lies in its side, and the factor that scales it.
  struct Placement {
    std::vector<Index> line;
    std::vector<double> factor;
  };

  static Placement place(std::span<const Index> lengths, std::span<const double> sums,
                         SaddleSide& side);
  void lay_out(const SparseMatrix& matrix);
  void fill_matrices(const SparseMatrix& matrix);
  void load_columns(const Variables& variables, const Estimate& start);
  void load_rows(const ScaledModel& model, const Estimate& start);

  std::vector<Index> active_;
  SaddleSide columns_;
  SaddleSide rows_;
  Placement column_places_;
  Placement row_places_;
  int steps_ = 0;
};

}  // namespace tercet::lp
