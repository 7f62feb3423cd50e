#pragma once

namespace tercet::qr {

/// What a panel's Gram matrix says of it.
enum class Verdict {
  nearly_orthogonal,  ///< Its Cholesky factor is the R of a QR factorisation, to rounding.
  independent,        ///< That factor is good enough to make the columns nearly orthogonal.
  dependent,
  out_of_range,  ///< A column is zero, not finite, or too large or small to square.
};

constexpr bool is_in_range(double column_squares) {
  return column_squares > 0x1p-600 && column_squares < 0x1p600;
}

/// For columns that are in range, by the skewness() of the Cholesky factor.
constexpr Verdict verdict_on(double skew) {
  constexpr double slight_skew = 32;
  constexpr double mendable_skew = 1e14;
  if (skew <= slight_skew) return Verdict::nearly_orthogonal;
  return skew <= mendable_skew ? Verdict::independent : Verdict::dependent;
}

}  // namespace tercet::qr
