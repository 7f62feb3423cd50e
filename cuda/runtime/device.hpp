#pragma once

// For kernels, so for .cu files only. Blocks are one-dimensional and hold whole warps, and all the
// threads of a warp or block call a warp_ or block_ function together.

#include <cuda_runtime.h>

#include <cstddef>
#include <cstring>

namespace tercet::gpu {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffff;

extern __shared__ uint4 dynamic_shared_words[];

/// The block's LaunchShape::shared_bytes, aligned to 16.
template <class T>
__device__ T* dynamic_shared() {
  return reinterpret_cast<T*>(dynamic_shared_words);
}

__device__ inline int lane() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ inline int warp_in_block() { return static_cast<int>(threadIdx.x / warp_size); }
__device__ inline std::size_t thread_in_grid() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline std::size_t threads_in_grid() { return std::size_t{gridDim.x} * blockDim.x; }
__device__ inline std::size_t warp_in_grid() { return thread_in_grid() / warp_size; }
__device__ inline std::size_t warps_in_grid() { return threads_in_grid() / warp_size; }

#ifdef __CUDACC__
/// __byte_perm(), but a selector's fourth bit asks for the byte's sign in all of its bits.
__device__ inline unsigned permute_or_sign(unsigned low, unsigned high, unsigned selectors) {
  unsigned bytes;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(selectors));
  return bytes;
}

/// Keeps the compiler from regrouping the arithmetic around a value.
__device__ inline unsigned opaque(unsigned value) {
  asm("" : "+r"(value));
  return value;
}
#else
using ::opaque;
using ::permute_or_sign;
#endif

/// The value that lane `source` holds, of any plain type.
template <class T>
__device__ T warp_read(T value, int source) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof value);
  for (unsigned& word : words) word = __shfl_sync(all_lanes, word, source);
  memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

/// Every lane gets the same bits, if combine(a, b) is combine(b, a).
template <class T, class Combine>
__device__ T warp_reduce(T value, Combine combine) {
  for (int step = warp_size / 2; step > 0; step /= 2)
    value = combine(value, warp_read(value, lane() ^ step));
  return value;
}

/// Combines the values of the lanes up to and including this one.
template <class T, class Combine>
__device__ T warp_scan(T value, Combine combine) {
  for (int step = 1; step < warp_size; step *= 2) {
    const T before = warp_read(value, (lane() - step) & (warp_size - 1));
    if (lane() >= step) value = combine(before, value);
  }
  return value;
}

/// In an order that depends only on the block's size; every thread gets the result. It holds
/// barriers. T has no constructor or default member values.
template <class T, class Combine>
__device__ T block_reduce(T value, Combine combine) {
  __shared__ T by_warp[warp_size];
  value = warp_reduce(value, combine);
  if (lane() == 0) by_warp[warp_in_block()] = value;
  __syncthreads();
  value = by_warp[0];
  for (unsigned warp = 1; warp < blockDim.x / warp_size; ++warp)
    value = combine(value, by_warp[warp]);
  __syncthreads();
  return value;
}

}  // namespace tercet::gpu
