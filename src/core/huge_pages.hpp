#pragma once

#include <cstddef>

namespace tercet {

/// Asks for huge pages behind memory that is yet to be touched. First touch is then several times
/// cheaper, which counts where a buffer is filled once.
void prefer_huge_pages(const void* start, std::size_t bytes);

/// Has malloc serve all threads from one stretch of huge pages, of this size, and keep what is
/// freed there. A short run that allocates much otherwise spends a fifth of its time in page
/// faults. It changes the whole process, so it is for a program to call, not a library.
void keep_heap_in_huge_pages(std::size_t bytes);

/// The opposite: has malloc give large blocks back as they are freed, so that they leave no holes.
void keep_heap_small();

template <class Container>
void reserve_huge(Container& values, std::size_t count) {
  if (count <= values.capacity()) return;
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(typename Container::value_type));
}

}  // namespace tercet
