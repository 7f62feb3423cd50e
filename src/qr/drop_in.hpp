#pragma once

#include "qr/factor/factor.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::qr {

/// LAPACKE's `info` for workspace that could not be allocated.
inline constexpr int info_out_of_memory = -1010;

/// Collective. What dgeqrf and pdgeqrf do, once their arguments are checked.
inline void factor_as_lapack(const DistributedView& matrix, double* local_tau, int threads) {
  const Plan plan = make_plan(matrix, {.threads = threads});
  factor(matrix, plan, *cpu_backend(threads), Use::factors_only).copy_tau(local_tau);
}

/// The same on one rank. A small matrix is factored in less time than its tasks take to plan.
inline void factor_as_lapack(View matrix, double* tau, int threads) {
  constexpr Index small_entries = 10'000;
  if (matrix.rows * matrix.columns <= small_entries) return kernels::factor_in_cache(matrix, tau);
  const Grid grid;
  factor_as_lapack(on_one_rank(matrix, grid), tau, threads);
}

}  // namespace tercet::qr
