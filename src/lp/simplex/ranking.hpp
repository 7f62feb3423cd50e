#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "lp/model.hpp"

namespace tercet::lp {

/// No weight falls below this, whatever rounding does to its recurrence.
inline constexpr double least_edge_weight = 1e-4;

/// The merit of each candidate for pricing, with the greatest of each block on the side, so that
/// finding the best after a few changes reads a sixty-fourth of them.
class Ranking {
 public:
  static constexpr Index block = 64;
  /// Merits are clamped to this range, so that none is lost in single precision.
  static constexpr double least = 1e-35;
  static constexpr double greatest = 1e35;

  /// Steepest edge: infeasibility^2 / weight, or zero within the tolerance.
  static float merit_of(double infeasibility, double weight, double tolerance) {
    if (!(infeasibility > tolerance)) return 0;
    return static_cast<float>(std::min(least + infeasibility * infeasibility / weight, greatest));
  }

  void reset(Index size);

  /// After writing here, call refresh() for what changed.
  [[nodiscard]] float* merits() { return merits_.data(); }
  void refresh();
  void refresh(std::span<const Index> changed);

  void set(Index index, float merit) {
    merits_[index] = merit;
    refresh({&index, 1});
  }

  /// The first of the greatest merit, or -1 if all are zero.
  [[nodiscard]] Index best() const;

 private:
  std::vector<float> merits_;
  std::vector<float> maxima_;
};

}  // namespace tercet::lp
