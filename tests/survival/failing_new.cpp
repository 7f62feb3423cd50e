// Preloaded, this lets FAIL_AFTER allocations of over 8 KiB succeed, and fails the rest. Unlike
// a limit on the address space, it spares MPI's own and reaches every stage of a small job.

#include <atomic>
#include <cstdlib>
#include <new>

// NOLINTNEXTLINE(misc-new-delete-overloads): the library's operator delete calls free()
void* operator new(std::size_t bytes) {
  static std::atomic<long> allowed = std::strtol(std::getenv("FAIL_AFTER"), nullptr, 10);
  void* block = bytes > 8192 && allowed-- <= 0 ? nullptr : std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
