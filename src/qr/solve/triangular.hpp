#pragma once

// Operations with the upper triangle R of a square distributed matrix. All are collective, and
// every rank has the same copy of the vectors.

#include "qr/matrix/distributed.hpp"

namespace tercet::qr {

/// x = R⁻¹ x.
void solve_upper(const DistributedView& r, View x);

/// x = R⁻ᵀ x.
void solve_upper_transposed(const DistributedView& r, View x);

/// The length of each column of R, as a column.
Matrix upper_column_norms(const DistributedView& r);

/// An estimate from below, usually within a factor of 3, of 1 / σ_min for R with its columns
/// scaled to unit length. Infinite if R is singular.
double estimate_inverse_norm(const DistributedView& r);

}  // namespace tercet::qr
