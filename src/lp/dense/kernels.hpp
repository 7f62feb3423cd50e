#pragma once

#include <array>
#include <cstddef>

namespace tercet::lp::dense {

/// The rows of a tableau are padded to a multiple of this, and its columns to one of tile_columns.
inline constexpr std::size_t tile_rows = 24;
inline constexpr std::size_t tile_columns = 4;

/// Passes take this many columns together: a core draws up to twice as much from memory in several
/// streams as in one, and the other vectors are read once for all of them.
template <class T>
using ForTile = std::array<T, tile_columns>;

struct WeightedColumns {
  ForTile<const float*> columns;
  ForTile<float> weights;
};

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

  /// Each column's inner product with y. The same pass adds `earlier`, if there are any, to `sum`.
  /// n is whole cache lines.
  ForTile<float> (*price_tile)(ForTile<const float*> columns, const float* y,
                               const WeightedColumns* earlier, float* sum, std::size_t n);

  /// Each column of a tile, n apart and that long, loses its factor times eta. Returns the old
  /// columns' inner products with `edge`.
  ForTile<double> (*eliminate_with_dot)(ForTile<double> factors, const double* eta, double* tile,
                                        const double* edge, std::size_t n);
  /// The same, but adds each factor times its old column to `sum`.
  void (*eliminate_with_sum)(ForTile<double> factors, const double* eta, double* tile, double* sum,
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
