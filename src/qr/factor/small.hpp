#pragma once

// The parts of a panel's factorisation that work on small matrices in host memory.

#include <optional>

#include "qr/backend.hpp"

namespace tercet::qr {

/// Whether anything will be multiplied by a panel's block reflector. If not, only the diagonal of
/// T is computed.
enum class Need { tau_only, whole_t };

/// Householder QR a column at a time. Leaves V in `panel`, with its ones and zeros written out.
PanelFactors factor_unblocked(View panel, Need need);

/// The upper triangular R with RᵀR = gram, of which only the upper triangle is read. Nothing, if
/// rounding makes a pivot non-positive.
std::optional<Matrix> cholesky(ConstView gram);

/// The sum of (σ - 1/σ)² over the singular values σ of `r` with its columns scaled to unit length.
/// It is 0 for orthogonal columns, and A R⁻¹ misses orthogonality by at most about this many ε.
double skewness(ConstView r);

/// The Householder form of a tall panel [A₁; A₂] with A₁ square.
struct Reconstruction {
  Matrix r;
  Matrix v_top;
  Matrix u;  ///< The rest of V is A₂ U⁻¹.
};

/// Finds it from A₁ and the Cholesky factor of the panel's Gram matrix, through the factorisation
/// A - [S R; 0] = V U with signs S (Ballard, Demmel, Grigori, Jacquelin, Knight and Nguyen, 2015).
Reconstruction reconstruct(ConstView top, Matrix r);

Matrix transposed_t(const Reconstruction& parts, Need need);

}  // namespace tercet::qr
