#include "core/huge_pages.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <limits>

namespace tercet {

void prefer_huge_pages(const void* start, std::size_t bytes) {
  constexpr std::uintptr_t huge_page = std::uintptr_t{2} << 20;
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::uintptr_t first = (address + huge_page - 1) & ~(huge_page - 1);
  const std::uintptr_t last = (address + bytes) & ~(huge_page - 1);
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
}

void keep_heap_in_huge_pages(std::size_t bytes) {
  constexpr int default_most_mappings = 65536;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  mallopt(M_MMAP_MAX, 0);
  void* const stretch = std::malloc(bytes);
  if (stretch != nullptr) prefer_huge_pages(stretch, bytes);
  std::free(stretch);
  mallopt(M_MMAP_MAX, default_most_mappings);
}

void keep_heap_small() {
  mallopt(M_MMAP_THRESHOLD, 256 << 10);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

}  // namespace tercet
