#pragma once

// Test matrices, and plain references that share no code with the engine.

#include <functional>
#include <string>

#include "qr/matrix/distributed.hpp"

namespace tercet::qr::testing {

/// Calls body(grid) on the 1x1, 1x2, 2x1, 2x2, 1x3 and 2x3 grids, as far as the launch allows.
void on_each_grid(const std::function<void(const Grid&)>& body);

DistributedMatrix distribute(ConstView whole, const Grid& grid, Index block);

Matrix random_matrix(Index rows, Index columns, std::uint64_t seed = 1);
Matrix with_spectrum(Index rows, Index columns, double condition, Index rank);
/// From rows of values.
Matrix matrix_of(std::initializer_list<std::initializer_list<double>> rows);

/// Multiplies column j by factor(j).
Matrix scale_columns(Matrix a, const std::function<double(Index)>& factor);

struct NamedMatrix {
  std::string name;
  Matrix matrix;
};

/// LAPACK's eight types for QR, and others that a Gram matrix finds hard.
std::vector<NamedMatrix> hard_matrices(Index rows, Index columns);

Matrix product(ConstView a, ConstView b);
/// The largest absolute difference; infinite if the sizes differ or either has a NaN.
double distance(ConstView a, ConstView b);
double largest_entry(ConstView a);

/// LAPACK's dorgqr.
Matrix explicit_q(ConstView factors, std::span<const double> tau);

struct Ratios {
  double residual;       ///< The worst of ‖a - Q r‖ / (m ‖a‖ ε) over the columns.
  double orthogonality;  ///< ‖I - QᵀQ‖₁ / (m ε).
};

/// Judges dgeqrf's form of output, with Q formed by LAPACK's dorgqr.
Ratios judge_factors(ConstView original, ConstView factors, std::span<const double> tau);

}  // namespace tercet::qr::testing
