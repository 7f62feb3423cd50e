#pragma once

#include <span>
#include <vector>

#include "lp/dense/column_array.hpp"
#include "lp/dense/kernels.hpp"
#include "lp/interval.hpp"
#include "lp/simplex/state.hpp"

namespace tercet::lp::dense {

/// A dense model in computational form, scaled so that the entries of each row and column have a
/// mean square of one. A rank stores only its own columns, and those in single precision: enough to
/// tell which rows and columns matter, at a third of the memory traffic. The tableau takes the
/// exact entries of those from the original.
class DenseModel {
 public:
  /// Collective. `original` must have the entries of the columns `own`.
  DenseModel(const Model& original, Positions own, Communicator& ranks, int threads);

  [[nodiscard]] Index rows() const { return original_.rows(); }
  [[nodiscard]] Index columns() const { return original_.columns(); }
  [[nodiscard]] const Model& original() const { return original_; }
  [[nodiscard]] Positions own() const { return own_; }
  [[nodiscard]] Interval bounds(Index variable) const {
    return {variables.lower[variable], variables.upper[variable]};
  }

  /// One pass over the `chosen` of this rank's columns: w_j = respond(j, a_j' y), on any thread.
  /// Returns the sum of w_j a_j, for this rank alone.
  template <class Respond>
  std::vector<double> sweep(std::span<const Index> chosen, std::span<const double> y,
                            Respond respond) {
    float* const scaled_y = by_row_[0];
    for (Index i = 0; i < rows(); ++i) scaled_y[i] = static_cast<float>(y[i] * row_factor_[i]);
    std::vector<double> sum =
        passes_.sum(static_cast<Index>(chosen.size()), [&](Index k, float* partial) {
          const Index j = chosen[k] - own_.first;
          const double weight =
              respond(chosen[k], column_factor_[j] * singles_.dot(entries_[j], scaled_y, padded()));
          if (weight != 0)
            singles_.add(static_cast<float>(weight * column_factor_[j]), entries_[j], partial,
                         padded());
        });
    for (Index i = 0; i < rows(); ++i) sum[i] *= row_factor_[i];
    return sum;
  }
  [[nodiscard]] std::span<const Index> own_columns() const { return own_columns_; }

  /// Collective: A x and A' y, to single precision.
  std::vector<double> times(std::span<const double> x);
  std::vector<double> transposed_times(std::span<const double> y);

  /// To double precision: the entries of one of this rank's columns in the ascending `chosen_rows`.
  void copy_column(Index j, std::span<const Index> chosen_rows, double* target) const;
  /// Collective, to double precision: A x.
  [[nodiscard]] std::vector<double> exactly_times(std::span<const double> x) const;

  Variables variables;
  std::vector<double> unit;  ///< By variable: the original's value is ours times this.
  double cost_unit = 1;

 private:
  [[nodiscard]] std::size_t padded() const { return entries_.stride(); }
  void load_entries();
  bool rebalance();
  void set_row_factors(std::vector<double> squares);
  void scale_variables();

  const Model& original_;
  Positions own_;
  Communicator& ranks_;
  VectorKernels<float> singles_;
  std::vector<Index> own_columns_;
  /// Our a_ij is row_factor_i * entries_[j][i] * column_factor_j, with j counted from own_.first.
  ColumnArray<float> entries_;
  std::vector<double> row_factor_;
  std::vector<double> column_factor_;
  std::vector<std::uint8_t> is_full_;  ///< The original lists every row of the column, in order.
  ColumnArray<float> by_row_;
  ColumnPasses<float> passes_;
};

/// The geometric mean of the magnitudes that are neither zero nor infinite; zero if there are none.
double typical_magnitude(std::span<const double> numbers);

}  // namespace tercet::lp::dense
