// One block holds a square in its registers and eliminates a column a step. The same row operations
// turn the columns that are done with into the inverse of the lower factor.

#include <functional>

#include "cuda/qr/small_factors.hpp"
#include "cuda/runtime/device.hpp"

namespace tercet::qr::device {
namespace {

constexpr int widest = widest_small_factors;
/// The threads form a square, over which the entries are dealt cyclically.
constexpr int side = 16;
constexpr int tiles = widest / side;
static_assert(side * side == 2 * widest, "a thread to each entry of a pivot's row and column");

/// The first half of the threads get an entry of the pivot's row, and the rest one of its column.
__device__ bool has_row_entry() { return threadIdx.x < widest; }
__device__ int own_place() { return static_cast<int>(threadIdx.x % widest); }

/// Step j calls factor(j, pivot, entry) for each entry of row and column j, and takes the outer
/// product of the results from the later rows, whose column j counts as zero. Before the pivot, the
/// row holds that of the inverse.
template <class Load, class Factor>
__device__ void eliminate(int width, Load load, Factor factor) {
  __shared__ double cross[2 * widest];
  __shared__ double factors[2 * widest];
  const int x = static_cast<int>(threadIdx.x % side);
  const int y = static_cast<int>(threadIdx.x / side);
  double tile[tiles][tiles];
#pragma unroll
  for (int entry = 0; entry < tiles * tiles; ++entry) {
    const int row = entry % tiles * side + x;
    const int column = entry / tiles * side + y;
    tile[entry % tiles][entry / tiles] = row < width && column < width ? load(row, column) : 0;
  }
#pragma unroll
  for (int outer = 0; outer < tiles; ++outer) {
#pragma unroll 1
    for (int j = outer * side; j < std::min(width, (outer + 1) * side); ++j) {
#pragma unroll
      for (int k = 0; k < tiles; ++k) {
        if (x == j % side) cross[k * side + y] = tile[outer][k];
      }
#pragma unroll
      for (int k = outer; k < tiles; ++k) {
        if (y != j % side) continue;
        cross[widest + k * side + x] = tile[k][outer];
        tile[k][outer] = 0;
      }
      __syncthreads();
      factors[threadIdx.x] = own_place() < width ? factor(j, cross[j], cross[threadIdx.x]) : 0;
      __syncthreads();
#pragma unroll
      for (int a = outer; a < tiles; ++a) {
#pragma unroll
        for (int b = 0; b < tiles; ++b)
          tile[a][b] -= factors[widest + a * side + x] * factors[b * side + y];
      }
    }
  }
  __syncthreads();
}

/// Returns the skewness, which a pivot that is not positive makes infinite or NaN.
__device__ double factor_gram(ConstView gram, const SmallFactors& out) {
  const int width = static_cast<int>(gram.rows);
  const int own = own_place();
  double inverse_squares = 0;
  eliminate(
      width, [&](int i, int j) { return gram(std::min(i, j), std::max(i, j)); },
      [&](int j, double pivot, double entry) {
        const double scale = rsqrt(pivot);
        if (!has_row_entry()) return entry * scale;
        const double of_inverse = own > j ? 0 : own == j ? scale : entry * scale;
        out.r_transposed(own, j) = own < j ? 0 : entry * scale;
        out.r_inverse(own, j) = of_inverse;
        inverse_squares += of_inverse * of_inverse;
        return own > j ? entry * scale : of_inverse;
      });
  const double with_unit_column = own < width ? inverse_squares * gram(own, own) : 0;
  return gpu::block_reduce(with_unit_column, std::plus<double>()) - width;
}

/// top - S R = V₁ U, where each sign makes its pivot grow.
__device__ void factor_top(View top, const SmallFactors& out) {
  __shared__ double r_diagonal[widest];
  const int width = static_cast<int>(top.rows);
  const int own = own_place();
  const bool has_r = has_row_entry() && own < width;
  if (has_r) r_diagonal[own] = out.r_transposed(own, own);
  double next_r = has_r ? out.r_transposed(own, 0) : 0;  // Loaded a step ahead.
  double own_sign = 0;
  eliminate(width, top, [&](int j, double pivot, double entry) {
    const double sign = -copysign(1.0, pivot);
    if (!has_row_entry()) {
      const double below = entry / (pivot - sign * r_diagonal[j]);
      return top(own, j) = own > j ? below : own == j ? 1 : 0;
    }
    const double r = sign * next_r;
    if (j + 1 < width) next_r = out.r_transposed(own, j + 1);
    if (own == j) own_sign = sign;
    const double of_inverse = own > j ? 0 : own == j ? 1 : entry;
    out.r_transposed(own, j) = own < j ? 0 : r;
    out.u_transposed(own, j) = own < j ? 0 : entry - r;
    out.signed_v_inverse(own, j) = own_sign * of_inverse;
    return own > j ? entry - r : of_inverse;
  });
}

__global__ void __launch_bounds__(side* side, 1)
    small_factors_kernel(ConstView gram, View top, SmallFactors out, Verdict* result) {
  const int own = own_place();
  const bool is_beyond = __syncthreads_or(own < gram.rows && !is_in_range(gram(own, own))) != 0;
  const Verdict verdict = is_beyond ? Verdict::out_of_range : verdict_on(factor_gram(gram, out));
  if (threadIdx.x == 0) *result = verdict;
  if (verdict == Verdict::nearly_orthogonal) factor_top(top, out);
}

}  // namespace

void find_small_factors(ConstView gram, View top, const SmallFactors& factors, Verdict* verdict,
                        gpu::Stream& stream) {
  stream.launch(small_factors_kernel, {1, side * side}, gram, top, factors, verdict);
}

}  // namespace tercet::qr::device
