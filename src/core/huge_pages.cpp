#include "core/huge_pages.hpp"

#include <sys/mman.h>

#include <cstdint>

namespace tercet {

void prefer_huge_pages(const void* start, std::size_t bytes) {
  constexpr std::uintptr_t huge_page = std::uintptr_t{2} << 20;
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::uintptr_t first = (address + huge_page - 1) & ~(huge_page - 1);
  const std::uintptr_t last = (address + bytes) & ~(huge_page - 1);
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
}

}  // namespace tercet
