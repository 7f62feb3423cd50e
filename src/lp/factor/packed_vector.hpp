#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "lp/model.hpp"

namespace tercet::lp {

/// Entries of solves and pivot rows below this are rounding noise, and are dropped.
inline constexpr double negligible = 1e-14;

/// The nonzeros of a vector, in no particular order, in storage that is allocated once.
struct PackedVector {
  /// Spare places at the end, so that the widest vector needs no remainder loop.
  static constexpr Index padding = 8;

  explicit PackedVector(Index capacity = 0)
      : index(capacity + padding), value(capacity + padding) {}

  void clear() { count = 0; }

  void push(Index i, double entry) {
    index[count] = i;
    value[count++] = entry;
  }

  /// A pass of its own, since a loop that decides as it stores waits for each decision.
  /// `companion`, if given, is as long as `value` and loses the same places.
  void drop_negligible(double* companion = nullptr);

  [[nodiscard]] SparseView view() const {
    const auto size = static_cast<std::size_t>(count);
    return {{index.data(), size}, {value.data(), size}};
  }

  std::vector<Index> index;
  std::vector<double> value;
  Index count = 0;
};

}  // namespace tercet::lp
