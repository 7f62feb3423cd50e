#pragma once

#include "qr/matrix/distributed.hpp"

namespace tercet::qr {

/// Vectors of the augmented system [I A; Aᵀ 0] [s; x] = [b; c] of a tall A, a column to a system.
struct Augmented {
  Matrix tall;  ///< s or b: this rank's rows, dealt out as A's are.
  Matrix flat;  ///< x or c: a row for each column of A, the same on every rank.
};

/// Collective. [b - s - A x; c - Aᵀ s], summed in twice the working precision, where A stands
/// for the columns of `a` that are listed in `basis`.
Augmented accurate_residual(const DistributedView& a, std::span<const Index> basis,
                            const Augmented& right_side, const Augmented& solution, int threads);

}  // namespace tercet::qr
