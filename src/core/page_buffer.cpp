#include "core/page_buffer.hpp"

#include <sys/mman.h>

#include <new>

#include "core/huge_pages.hpp"

namespace tercet {

PageBuffer::PageBuffer(std::size_t bytes) {
  if (bytes == 0) return;
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  prefer_huge_pages(start, bytes);
  bytes_ = {static_cast<std::byte*>(start), bytes};
}

PageBuffer::~PageBuffer() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

}  // namespace tercet
