#pragma once

#include "qr/backend.hpp"
#include "qr/matrix/distributed.hpp"

namespace tercet::qr {

/// Collective. Factors the upper triangle of the square `r` with column pivoting, destroying it,
/// until no column has more than `rcond` of its length outside the span of the pivots. Returns the
/// pivots in increasing order. Among nearly equal columns, it takes the one of greatest `weight`.
std::vector<Index> independent_columns(const DistributedView& r, std::span<const int> weights,
                                       double rcond, Backend& backend, int threads);

}  // namespace tercet::qr
