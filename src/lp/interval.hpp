#pragma once

#include <algorithm>

#include "lp/model.hpp"
#include "lp/solution.hpp"

namespace tercet::lp {

/// The bounds of a variable, with interval arithmetic.
struct Interval {
  double lower = -infinity;
  double upper = infinity;

  [[nodiscard]] bool has_lower() const { return lower > -infinity; }
  [[nodiscard]] bool has_upper() const { return upper < infinity; }
  [[nodiscard]] bool is_free() const { return !has_lower() && !has_upper(); }
  [[nodiscard]] bool is_point() const { return lower == upper; }
  [[nodiscard]] double distance(double x) const { return std::max({lower - x, x - upper, 0.0}); }
  [[nodiscard]] double nearest(double x) const { return std::min(std::max(x, lower), upper); }

  friend Interval operator+(Interval a, Interval b) {
    return {a.lower + b.lower, a.upper + b.upper};
  }
  friend Interval operator-(Interval a, Interval b) {
    return {a.lower - b.upper, a.upper - b.lower};
  }
  friend Interval operator&(Interval a, Interval b) {
    return {std::max(a.lower, b.lower), std::min(a.upper, b.upper)};
  }
  /// The factor and the divisor must not be zero.
  friend Interval operator*(double factor, Interval a) {
    return factor > 0 ? Interval{factor * a.lower, factor * a.upper}
                      : Interval{factor * a.upper, factor * a.lower};
  }
  friend Interval operator/(Interval a, double divisor) {
    return divisor > 0 ? Interval{a.lower / divisor, a.upper / divisor}
                       : Interval{a.upper / divisor, a.lower / divisor};
  }
};

inline Interval point(double x) { return {x, x}; }

/// The status of a nonbasic variable that rests at `value`.
inline BasisStatus nonbasic_status(Interval bounds, double value) {
  if (value == bounds.lower) return BasisStatus::at_lower;
  return value == bounds.upper ? BasisStatus::at_upper : BasisStatus::at_zero;
}

/// The status of a variable that leaves the basis at `value`.
inline BasisStatus nearer_side(Interval bounds, double value) {
  if (bounds.is_free()) return BasisStatus::at_zero;
  const bool upper = !bounds.has_lower() || bounds.upper - value < value - bounds.lower;
  return upper ? BasisStatus::at_upper : BasisStatus::at_lower;
}

/// The value of a nonbasic variable.
inline double resting_value(Interval bounds, BasisStatus status) {
  if (status == BasisStatus::at_zero) return 0;
  return status == BasisStatus::at_lower ? bounds.lower : bounds.upper;
}

/// The directions in which a variable can move for ever.
inline Interval recession_cone(Interval bounds) {
  return {bounds.has_lower() ? 0 : -infinity, bounds.has_upper() ? 0 : infinity};
}

inline Interval column_bounds(const Model& model, Index j) {
  return {model.column_lower[j], model.column_upper[j]};
}

inline Interval row_bounds(const Model& model, Index i) {
  return {model.row_lower[i], model.row_upper[i]};
}

}  // namespace tercet::lp
