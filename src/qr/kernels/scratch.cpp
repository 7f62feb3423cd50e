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

Index chunk_rows(Index columns, Index grain) {
  // The packed chunk shares the second-level cache with the next one, which is being fetched, and
  // with the other operand. The limit keeps a strip of that operand in the first-level cache.
  static const Index budget = sysconf(_SC_LEVEL2_CACHE_SIZE) / 3 / 8;
  constexpr Index kMostRows = 256;
  return std::max(grain, std::min(kMostRows, budget / std::max<Index>(columns, 1)) / grain * grain);
}

}  // namespace tercet::qr::kernels
