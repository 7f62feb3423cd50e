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
  /// One spare place lets a loop store an entry first and decide afterwards whether to keep it.
  explicit PackedVector(Index capacity = 0) : index(capacity + 1), value(capacity + 1) {}

  void clear() { count = 0; }
  void push(Index i, double entry) { push_if(true, i, entry); }

  /// Free of branches, since whether an entry survives cannot be predicted.
  void push_if(bool keep, Index i, double entry) {
    index[count] = i;
    value[count] = entry;
    count += static_cast<Index>(keep);
  }

  [[nodiscard]] SparseView view() const {
    const auto size = static_cast<std::size_t>(count);
    return {{index.data(), size}, {value.data(), size}};
  }

  std::vector<Index> index;
  std::vector<double> value;
  Index count = 0;
};

}  // namespace tercet::lp
