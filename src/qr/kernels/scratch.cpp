#include "qr/kernels/scratch.hpp"

#include <unistd.h>

#include <memory>

namespace tercet::qr::kernels {

double* scratch(Index size) {
  constexpr std::size_t line_bytes = 64;
  thread_local std::vector<double> buffer;
  const auto bytes = static_cast<std::size_t>(size) * sizeof(double);
  if (buffer.size() * sizeof(double) < bytes + line_bytes) {
    buffer = std::vector<double>((bytes + line_bytes) / sizeof(double));
  }
  void* start = buffer.data();
  std::size_t space = buffer.size() * sizeof(double);
  return static_cast<double*>(std::align(line_bytes, bytes, start, space));
}

Index cache_budget() {
  // The next chunk, which is being fetched, and the other operand take a third each. Some
  // processors do not tell their cache's size.
  constexpr Index least_cache_bytes = 512 << 10;
  static const Index bytes = std::max<Index>(sysconf(_SC_LEVEL2_CACHE_SIZE), least_cache_bytes);
  return bytes / 3 / Index{sizeof(double)};
}

Index chunk_rows(Index columns, Index grain) {
  constexpr Index most_rows = 256;  // A strip of the other operand stays in the first-level cache.
  const Index fitting = cache_budget() / std::max<Index>(columns, 1);
  return std::max(grain, std::min(most_rows, fitting) / grain * grain);
}

}  // namespace tercet::qr::kernels
