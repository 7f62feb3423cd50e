#include <omp.h>

#include <cstddef>
#include <exception>
#include <limits>

#include "qr/drop_in.hpp"

// LAPACK's error handler, if the program has one.
extern "C" [[gnu::weak, gnu::visibility("default")]] void xerbla_(const char* routine,
                                                                  const int* argument,
                                                                  std::size_t length);

namespace {

/// The position of the first argument that is not allowed, or 0.
int illegal_argument(int m, int n, int lda, int lwork) {
  if (m < 0) return 1;
  if (n < 0) return 2;
  if (lda < std::max(1, m)) return 4;
  return lwork != -1 && (lwork <= 0 || (m > 0 && lwork < n)) ? 7 : 0;
}

/// The original's answer. We allocate our own, but callers reuse theirs for dorgqr and dormqr.
double suggested_workspace(int m, int n) {
  constexpr double lapack_block_size = 32;
  if (std::min(m, n) == 0) return 1;
  return std::min<double>(lapack_block_size * n, std::numeric_limits<int>::max());
}

}  // namespace

/// LAPACK's dgeqrf.
extern "C" [[gnu::visibility("default")]] void dgeqrf_(const int* m, const int* n, double* a,
                                                       const int* lda, double* tau, double* work,
                                                       const int* lwork, int* info) {
  using namespace tercet::qr;
  const int argument = illegal_argument(*m, *n, *lda, *lwork);
  *info = -argument;
  if (argument != 0) {
    if (xerbla_ != nullptr) xerbla_("DGEQRF", &argument, 6);
    return;
  }
  work[0] = suggested_workspace(*m, *n);
  if (*lwork == -1) return;
  try {
    const int threads = omp_in_parallel() != 0 ? 1 : omp_get_max_threads();
    factor_as_lapack(View{a, *m, *n, *lda}, tau, threads);
  } catch (const std::exception&) {
    *info = info_out_of_memory;
  }
}
