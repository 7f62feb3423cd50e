#pragma once

#include "qr/factor/factor.hpp"

namespace tercet::qr {

/// LAPACKE's `info` for workspace that could not be allocated.
inline constexpr int info_out_of_memory = -1010;

/// Collective. What dgeqrf and pdgeqrf do, once their arguments are checked.
inline void factor_as_lapack(const DistributedView& matrix, double* local_tau, int threads) {
  const Plan plan = make_plan(matrix, {.threads = threads});
  factor(matrix, plan, *cpu_backend(threads), Use::factors_only).copy_tau(local_tau);
}

}  // namespace tercet::qr
