#pragma once

#include <algorithm>
#include <span>

#include "core/host_device.hpp"
#include "lp/model.hpp"

namespace tercet::lp::dense {

/// A column, and how its weight in a sweep follows from its price.
struct Probe {
  [[nodiscard]] TERCET_HOST_DEVICE double weight_at(double price) const {
    return std::min(std::max(offset + slope * price, lower), upper);
  }

  Index column;
  double offset = 0;
  double slope = 0;
  double lower = -infinity;
  double upper = infinity;
};

/// Dense columns in single precision, and the pass over them that is the first-order method's step.
/// Vectors by row have the columns' padded length.
class SweptColumns {
 public:
  virtual ~SweptColumns() = default;

  /// Begins to find each probe's price a' y, and the sum of its weight times a. The arguments must
  /// last until finish().
  virtual void start(std::span<const Probe> probes, std::span<const float> y) = 0;
  /// Writes the prices, and adds to `sum`.
  virtual void finish(std::span<double> prices, std::span<double> sum) = 0;
};

}  // namespace tercet::lp::dense
