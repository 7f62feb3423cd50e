#pragma once

// CUDA's language extensions and device functions. One block runs at a time, its threads as fibers
// of one host thread, so shared memory is that thread's and atomics need no lock.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __grid_constant__
#define __shared__ thread_local

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  unsigned x, y, z;
};
struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct alignas(16) double2 {
  double x, y;
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace tercet::emulation {

enum class WarpCall { shuffle, ballot };

/// Waits for the lanes of `mask`. A shuffle returns lane `source`'s value, and a ballot has a bit
/// for each lane whose value is not zero.
std::uint64_t meet_warp(WarpCall call, unsigned mask, std::uint64_t value, unsigned source = 0);
/// Waits for the block, and returns how many of its threads voted yes.
int meet_block(bool vote);

inline unsigned own_lane() { return (threadIdx.x + blockDim.x * threadIdx.y) % 32; }

template <class T>
T shuffle(unsigned mask, T value, unsigned source) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = meet_warp(WarpCall::shuffle, mask, bits, source);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// Applies `rule` to the low halves of its operands, and to the high halves.
template <class Rule, class... Words>
unsigned by_halves(Rule rule, Words... words) {
  const auto low = static_cast<std::uint16_t>(rule(static_cast<std::int16_t>(words)...));
  const auto high = static_cast<std::uint16_t>(rule(static_cast<std::int16_t>(words >> 16)...));
  return low | unsigned{high} << 16;
}

}  // namespace tercet::emulation

inline void __syncthreads() { tercet::emulation::meet_block(false); }
inline int __syncthreads_count(int vote) { return tercet::emulation::meet_block(vote != 0); }
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote); }
inline void __threadfence() {}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return meet_warp(tercet::emulation::WarpCall::ballot, mask, vote);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote == 0) == 0; }
inline void __syncwarp(unsigned mask = 0xffffffff) { __ballot_sync(mask, 0); }

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  const unsigned lane = tercet::emulation::own_lane();
  return tercet::emulation::shuffle(mask, value, lane - lane % width + (source & (width - 1)));
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  const unsigned lane = tercet::emulation::own_lane();
  return tercet::emulation::shuffle(mask, value, lane % width < delta ? lane : lane - delta);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  const unsigned lane = tercet::emulation::own_lane();
  const bool beyond = lane % width + delta >= static_cast<unsigned>(width);
  return tercet::emulation::shuffle(mask, value, beyond ? lane : lane + delta);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped) {
  return tercet::emulation::shuffle(mask, value, tercet::emulation::own_lane() ^ flipped);
}

template <class T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
  return std::exchange(*address, *address + value);
}
template <class T>
T atomicMax(T* address, std::type_identity_t<T> value) {
  return std::exchange(*address, std::max(*address, value));
}
template <class T>
T atomicMin(T* address, std::type_identity_t<T> value) {
  return std::exchange(*address, std::min(*address, value));
}
template <class T>
T atomicOr(T* address, std::type_identity_t<T> value) {
  return std::exchange(*address, *address | value);
}
template <class T>
T atomicExch(T* address, std::type_identity_t<T> value) {
  return std::exchange(*address, value);
}

template <class T>
T __ldg(const T* address) {
  return *address;
}
inline double rsqrt(double value) { return 1 / std::sqrt(value); }
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline int __clz(int bits) { return std::countl_zero(static_cast<unsigned>(bits)); }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const std::uint64_t bytes = low | std::uint64_t{high} << 32;
  unsigned result = 0;
  for (int byte = 0; byte < 4; ++byte)
    result |= (bytes >> 8 * (selectors >> 4 * byte & 7) & 0xff) << 8 * byte;
  return result;
}

// What cuda/runtime/device.hpp writes in PTX.

inline unsigned permute_or_sign(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = __byte_perm(low, high, selectors);
  for (int byte = 0; byte < 4; ++byte) {
    if ((selectors >> 4 * byte & 8) == 0) continue;
    result = (result & ~(0xffU << 8 * byte)) | (result >> (8 * byte + 7) & 1) * 0xff << 8 * byte;
  }
  return result;
}
inline unsigned opaque(unsigned value) { return value; }

// DPX. A 16-bit sum wraps around.

inline int __viaddmax_s32(int a, int b, int c) { return std::max(a + b, c); }
inline int __viaddmax_s32_relu(int a, int b, int c) { return std::max({a + b, c, 0}); }
inline unsigned __vadd2(unsigned a, unsigned b) {
  return tercet::emulation::by_halves([](int x, int y) { return x + y; }, a, b);
}
inline unsigned __vimax3_s16x2(unsigned a, unsigned b, unsigned c) {
  return tercet::emulation::by_halves(
      [](int x, int y, int z) { return std::max(std::max(x, y), z); }, a, b, c);
}
inline unsigned __viaddmax_s16x2(unsigned a, unsigned b, unsigned c) {
  return __vimax3_s16x2(__vadd2(a, b), c, c);
}
inline unsigned __viaddmax_s16x2_relu(unsigned a, unsigned b, unsigned c) {
  return __vimax3_s16x2(__vadd2(a, b), c, 0);
}
