#pragma once

#include <span>
#include <vector>

#include "lp/dense/column_array.hpp"
#include "lp/dense/kernels.hpp"
#include "lp/devices.hpp"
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

  /// Moves the sweeps to these devices, for as many of this rank's columns as fit, which it
  /// returns. With none, they are all back on the CPU.
  Index sweep_on(DeviceList devices);

  /// One pass over some of this rank's columns, which the ascending probes number from zero. Writes
  /// their prices a_j' y, and returns the sum of their weights times a_j, for this rank alone.
  std::vector<double> sweep(std::span<const Probe> probes, std::span<const double> y,
                            std::span<double> prices);
  /// For all of this rank's columns, with the price times `slope` for a weight.
  [[nodiscard]] std::vector<Probe> probing_all(double slope) const;
  [[nodiscard]] std::int64_t swept_entries() const { return swept_entries_; }

  /// Collective: a vector by column, from each rank's own part of it.
  [[nodiscard]] std::vector<double> joined(std::span<const double> mine) const;
  /// Collective, to single precision: A x, from this rank's part of x, and A' y.
  std::vector<double> times(std::span<const double> own_x);
  std::vector<double> transposed_times(std::span<const double> y);

  /// To double precision: the entries of one of this rank's columns in the ascending `chosen_rows`.
  void copy_column(Index j, std::span<const Index> chosen_rows, double* target) const;
  /// Collective, to double precision: A x.
  [[nodiscard]] std::vector<double> exactly_times(std::span<const double> x) const;

  Variables variables;
  std::vector<double> unit;  ///< By variable: the original's value is ours times this.
  double cost_unit = 1;

 private:
  struct Part {
    std::unique_ptr<SweptColumns> columns;
    Positions range;
    std::vector<Probe> probes = {};
  };

  [[nodiscard]] std::size_t padded() const { return entries_.stride(); }
  void load_entries();
  bool rebalance();
  void set_row_factors(std::vector<double> squares);
  void scale_variables();

  const Model& original_;
  Positions own_;
  Communicator& ranks_;
  int threads_;
  VectorKernels<float> singles_;
  /// Our a_ij is row_factor_i * entries_[j][i] * column_factor_j, with j counted from own_.first.
  ColumnArray<float> entries_;
  std::vector<double> row_factor_;
  std::vector<double> column_factor_;
  std::vector<std::uint8_t> is_full_;  ///< The original lists every row of the column, in order.
  ColumnArray<float> by_row_;
  ColumnPasses<float> passes_;
  /// The CPU's comes last, so that the devices are at work while it is.
  std::vector<Part> parts_;
  std::int64_t swept_entries_ = 0;
};

/// The geometric mean of the magnitudes that are neither zero nor infinite; zero if there are none.
double typical_magnitude(std::span<const double> numbers);

}  // namespace tercet::lp::dense
