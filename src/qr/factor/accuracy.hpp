#pragma once

// The two ratios by which LAPACK's test suite judges a QR factorisation. Both are collective.

#include "qr/factor/factor.hpp"

namespace tercet::qr {

/// LAPACK accepts ratios below this.
inline constexpr double acceptable_ratio = 30;

/// ‖R - QᵀA‖₁ / (m ‖A‖₁ ε). Overwrites `original`, which is A.
double residual_ratio(const Factorisation& qr, const DistributedView& original, Backend& backend,
                      int threads);

/// ‖I - QᵀQ‖₁ / (m ε).
double orthogonality_ratio(const DistributedView& q, int threads);

}  // namespace tercet::qr
