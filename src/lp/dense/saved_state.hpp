#pragma once

#include "lp/dense/first_order.hpp"
#include "lp/dense/working_set.hpp"
#include "parallel/communicator.hpp"

namespace tercet::lp::dense {

/// What a checkpoint keeps of the dense path: the first-order method's point while that runs, and
/// afterwards the working set with its basis.
struct SavedState {
  /// With no bytes, neither part has begun.
  static SavedState unpacked(std::span<const std::byte> bytes);
  [[nodiscard]] Bytes packed() const;

  GradientPoint point = {};
  WorkingSet set = {};
};

}  // namespace tercet::lp::dense
