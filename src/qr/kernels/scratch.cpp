#include "qr/kernels/scratch.hpp"

#include <unistd.h>

#include <memory>

namespace tercet::qr::kernels {

double* scratch(Index size) {
  constexpr std::size_t kLineBytes = 64;
  thread_local std::vector<double> buffer;
  const auto bytes = static_cast<std::size_t>(size) * sizeof(double);
  if (buffer.size() * sizeof(double) < bytes + kLineBytes) {
    buffer = std::vector<double>((bytes + kLineBytes) / sizeof(double));
  }
  void* start = buffer.data();
  std::size_t space = buffer.size() * sizeof(double);
  return static_cast<double*>(std::align(kLineBytes, bytes, start, space));
}

Index cache_budget() {
  // The next chunk, which is being fetched, and the other operand take a third each. Some
  // processors do not tell their cache's size.
  constexpr Index kLeastCacheBytes = 512 << 10;
  static const Index bytes = std::max<Index>(sysconf(_SC_LEVEL2_CACHE_SIZE), kLeastCacheBytes);
  return bytes / 3 / Index{sizeof(double)};
}

Index chunk_rows(Index columns, Index grain) {
  constexpr Index kMostRows = 256;  // A strip of the other operand stays in the first-level cache.
  const Index fitting = cache_budget() / std::max<Index>(columns, 1);
  return std::max(grain, std::min(kMostRows, fitting) / grain * grain);
}

}  // namespace tercet::qr::kernels
