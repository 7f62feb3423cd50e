#pragma once

#include <cstddef>

namespace tercet::lp::dense {

/// The rows of a tableau are padded to a multiple of this, and its columns to one of tile_columns.
inline constexpr std::size_t tile_rows = 24;
inline constexpr std::size_t tile_columns = 4;

/// Operations on vectors of length n.
template <class T>
struct VectorKernels {
  T (*dot)(const T* a, const T* b, std::size_t n);
  /// y += factor a
  void (*add)(T factor, const T* a, T* y, std::size_t n);
  /// The sum of a_i^2 weight_i.
  T (*dot_squares)(const T* a, const T* weight, std::size_t n);
  /// y_i += factor a_i^2
  void (*add_squares)(T factor, const T* a, T* y, std::size_t n);
};

struct Kernels {
  VectorKernels<float> singles;
  VectorKernels<double> doubles;

  /// column -= factor eta, in the same pass as the old column's inner product with `edge`.
  double (*eliminate_with_dot)(double factor, const double* eta, double* column, const double* edge,
                               std::size_t n);
  /// column -= factor eta, in the same pass as sum += factor * the old column.
  void (*eliminate_with_sum)(double factor, const double* eta, double* column, double* sum,
                             std::size_t n);
  /// Adds panel * factors to tile_columns columns that lie `stride` apart and are that long.
  /// `panel` holds tile_rows x depth blocks, one after another; `factors` is depth x tile_columns,
  /// by rows.
  void (*add_product)(const double* panel, const double* factors, std::size_t depth,
                      double* columns, std::size_t stride);
};

/// Those of the best vector target here.
const Kernels& kernels();

}  // namespace tercet::lp::dense
