#pragma once

// What qr/factor/small.hpp does on the host, for a panel that is all on one card.

#include "cuda/runtime/stream.hpp"
#include "qr/backend.hpp"

namespace tercet::qr::device {

inline constexpr Index widest_small_factors = 128;

/// Squares of the panel's width, in the card's memory. The last two are set only if the panel is
/// nearly orthogonal; then S holds the signs of its R, U and V₁ are as in Reconstruction, and
/// T = -U R⁻¹ (S V₁⁻ᵀ).
struct SmallFactors {
  View r_transposed;  ///< Of the Cholesky factor R, or of S R.
  View r_inverse;     ///< Without the signs.
  View u_transposed;
  View signed_v_inverse;  ///< S V₁⁻ᵀ.
};

/// Judges a panel by its Gram matrix. If it is nearly orthogonal, V₁ replaces its square `top`.
void find_small_factors(ConstView gram, View top, const SmallFactors& factors, Verdict* verdict,
                        gpu::Stream& stream);

}  // namespace tercet::qr::device
