#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace tercet {

/// SplitMix64. Unlike the standard distributions, it gives the same values with every library.
class Random {
 public:
  TERCET_HOST_DEVICE explicit Random(std::uint64_t seed) : state_(seed) {}
  /// An independent sequence for each `stream`, so that pieces can be made in any order.
  TERCET_HOST_DEVICE Random(std::uint64_t seed, std::uint64_t stream)
      : state_(mix(mix(seed) + stream)) {}

  TERCET_HOST_DEVICE std::uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15); }
  /// In [0, bound).
  TERCET_HOST_DEVICE std::uint64_t below(std::uint64_t bound) { return bits() % bound; }
  /// In [0, 1).
  TERCET_HOST_DEVICE double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  TERCET_HOST_DEVICE double uniform(double low, double high) {
    return low + (high - low) * uniform();
  }
  TERCET_HOST_DEVICE bool chance(double probability) { return uniform() < probability; }

 private:
  TERCET_HOST_DEVICE static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace tercet
