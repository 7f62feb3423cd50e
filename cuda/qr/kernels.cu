#include <cmath>

#include "cuda/qr/kernels.hpp"
#include "cuda/runtime/device.hpp"

namespace tercet::qr::device {
namespace {

__global__ void sum_columns_kernel(View terms) {
  const auto row = static_cast<Index>(gpu::thread_in_grid());
  if (row >= terms.rows) return;
  double sum = 0;
#pragma unroll 8
  for (Index j = 0; j < terms.columns; ++j) sum += terms(row, j);
  terms(row, 0) = sum;
}

/// A block to a column.
__global__ void magnitudes_kernel(ConstView a, double* largest) {
  double mine = 0;
  for (Index i = threadIdx.x; i < a.rows; i += blockDim.x) {
    const double value = a(i, blockIdx.x);
    mine = fmax(mine, std::isnan(value) ? HUGE_VAL : fabs(value));
  }
  mine = gpu::block_reduce(mine, [](double left, double right) { return fmax(left, right); });
  if (threadIdx.x == 0) largest[blockIdx.x] = mine;
}

/// The columns of its row that a thread keeps in registers.
constexpr int strip = 32;
constexpr int rows_a_block = 128;

/// A square of U by rows, which all threads read together, two entries a load.
struct alignas(16) Square {
  double rows[strip][strip];

  /// With reciprocals on U's diagonal, and zeros beyond its edge.
  __device__ void load(ConstView u_transposed, Index top, Index left) {
    __syncthreads();
#pragma unroll
    for (int round = 0; round < strip * strip / rows_a_block; ++round) {
      const int i = round * (rows_a_block / strip) + gpu::warp_in_block();
      const int j = gpu::lane();
      const bool is_inside = top + i <= left + j && left + j < u_transposed.columns;
      const double value = is_inside ? u_transposed(left + j, top + i) : 0;
      rows[i][j] = is_inside && top + i == left + j ? 1 / value : value;
    }
    __syncthreads();
  }
};

/// A thread to a row, a strip of columns at a time. Earlier strips come back from the cache.
__global__ void __launch_bounds__(rows_a_block) substitute_kernel(View a, ConstView u_transposed) {
  __shared__ Square square;
  const auto row = static_cast<Index>(gpu::thread_in_grid());
  const Index width = row < a.rows ? a.columns : 0;  // Threads beyond the last row only load U.
  for (Index first = 0; first < a.columns; first += strip) {
    double x[strip];
#pragma unroll
    for (int j = 0; j < strip; ++j) x[j] = first + j < width ? a(row, first + j) : 0;
    for (Index earlier = 0; earlier < first; earlier += strip) {
      square.load(u_transposed, earlier, first);
#pragma unroll 8
      for (int k = 0; k < strip; ++k) {
        const double known = width > 0 ? a(row, earlier + k) : 0;
#pragma unroll
        for (int j = 0; j < strip; ++j) x[j] -= known * square.rows[k][j];
      }
    }
    square.load(u_transposed, first, first);
#pragma unroll
    for (int k = 0; k < strip; ++k) {
      x[k] *= square.rows[k][k];
#pragma unroll
      for (int j = k + 1; j < strip; ++j) x[j] -= x[k] * square.rows[k][j];
      if (first + k < width) a(row, first + k) = x[k];
    }
  }
}

}  // namespace

void sum_columns(View terms, gpu::Stream& stream) {
  stream.launch(sum_columns_kernel, gpu::LaunchShape::covering(terms.rows, 128), terms);
}

void find_magnitudes(ConstView a, double* largest, gpu::Stream& stream) {
  stream.launch(magnitudes_kernel, {static_cast<unsigned>(a.columns), 256}, a, largest);
}

void substitute(View a, ConstView u_transposed, gpu::Stream& stream) {
  stream.launch(substitute_kernel, gpu::LaunchShape::covering(a.rows, rows_a_block), a,
                u_transposed);
}

}  // namespace tercet::qr::device
