#pragma once

// What the kernels over dense columns share; for .cu files only. There are two shapes of launch: a
// warp to a column, for a result by column, and a thread to a pack of rows in a band of columns,
// for a result by row. Sums are taken in an order that depends only on the matrix's shape.

#include <algorithm>
#include <functional>

#include "cuda/runtime/device.hpp"
#include "cuda/runtime/stream.hpp"
#include "lp/model.hpp"

namespace tercet::lp::device {

/// What one thread loads with one instruction.
template <class T>
struct alignas(16) Pack {
  static constexpr int size = 16 / sizeof(T);

  __device__ T dot(const Pack& other) const {
    T sum = 0;
    for (int k = 0; k < size; ++k) sum += at[k] * other.at[k];
    return sum;
  }
  __device__ void add(T factor, const Pack& other) {
    for (int k = 0; k < size; ++k) at[k] += factor * other.at[k];
  }

  T at[size];
};

template <class T>
struct Columns {
  __device__ T* column(Index k) const {
    return entries + std::size_t{1} * k * packs * Pack<T>::size;
  }
  __device__ Pack<T>* packed(Index k) const { return reinterpret_cast<Pack<T>*>(column(k)); }

  T* entries;
  Index packs;  ///< In a column.
  Index count;
};

/// A card reaches its memory's speed only with several loads under way in each thread.
inline constexpr int loads_in_flight = 4;
inline constexpr Index most_bands = 64;
inline constexpr unsigned block_threads = 128;

inline gpu::LaunchShape warp_to_a_column(Index columns) {
  return gpu::LaunchShape::covering(std::size_t{gpu::warp_size} * columns, block_threads);
}

/// The second dimension counts the bands.
inline gpu::LaunchShape thread_to_a_pack(Index packs, Index columns) {
  gpu::LaunchShape shape = gpu::LaunchShape::covering(packs, block_threads);
  shape.blocks.y = std::clamp<Index>(columns / 16, 1, most_bands);
  return shape;
}

struct Band {
  Index first;
  Index last;
};

__device__ inline Band own_band(Index columns) {
  const auto edge = [=](std::size_t band) {
    return static_cast<Index>(band * columns / gridDim.y);
  };
  return {edge(blockIdx.y), edge(blockIdx.y + 1)};
}

/// Where this thread's sum over its band goes.
template <class T>
__device__ Pack<T>& own_band_sum(T* band_sums, Index packs) {
  return reinterpret_cast<Pack<T>*>(
      band_sums)[std::size_t{blockIdx.y} * packs + gpu::thread_in_grid()];
}

template <class T>
__device__ T warp_dot(const Pack<T>* __restrict__ a, const Pack<T>* __restrict__ b, Index packs) {
  T sum = 0;
#pragma unroll 4
  for (Index p = gpu::lane(); p < packs; p += gpu::warp_size) {
    const Pack<T> left = a[p];
    const Pack<T> right = b[p];
    sum += left.dot(right);
  }
  return gpu::warp_reduce(sum, std::plus<T>());
}

template <class T>
__global__ void add_band_sums(const T* __restrict__ band_sums, std::size_t rows, unsigned bands,
                              double* __restrict__ total) {
  const std::size_t i = gpu::thread_in_grid();
  if (i >= rows) return;
  double sum = 0;
#pragma unroll 16
  for (unsigned band = 0; band < bands; ++band) sum += band_sums[band * rows + i];
  total[i] = sum;
}

/// Finishes the work of a launch of this shape.
template <class T>
void sum_bands(gpu::Stream& stream, const gpu::LaunchShape& shape, const T* band_sums,
               std::size_t rows, double* total) {
  stream.launch(add_band_sums<T>, gpu::LaunchShape::covering(rows, block_threads), band_sums, rows,
                shape.blocks.y, total);
}

}  // namespace tercet::lp::device
