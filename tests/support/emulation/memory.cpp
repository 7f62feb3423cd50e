#include "support/emulation/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <map>

#include "support/emulation/cards.hpp"
#include "support/emulation/streams.hpp"

namespace tercet::emulation {
namespace {

const std::size_t page_bytes = sysconf(_SC_PAGESIZE);

std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// A guard page, the pages in use, and a guard page.
struct Allocation {
  std::size_t inner_bytes() const { return rounded_up(bytes, page_bytes); }
  std::size_t mapped_bytes() const { return inner_bytes() + 2 * page_bytes; }
  /// As near the second guard as the widest load's alignment allows.
  std::byte* first() const { return mapping + page_bytes + inner_bytes() - rounded_up(bytes, 16); }
  void protect(int access) const { mprotect(mapping + page_bytes, inner_bytes(), access); }

  std::byte* mapping;
  std::size_t bytes;
  int place;
};

std::map<const void*, Allocation, std::greater<>> allocations;  // by mapping
int open_accesses = 0;

const Allocation* allocation_around(const void* address) {
  const auto found = allocations.lower_bound(address);
  if (found == allocations.end()) return nullptr;
  const Allocation& allocation = found->second;
  return address < allocation.mapping + allocation.mapped_bytes() ? &allocation : nullptr;
}

std::size_t free_bytes() {
  std::size_t used = 0;
  for (const auto& [_, allocation] : allocations)
    used += allocation.place == current_card() ? allocation.bytes : 0;
  return card_memory() - std::min(used, card_memory());
}

cudaError_t allocate(void** memory, std::size_t bytes, int place) {
  const auto hold = lock_runtime();
  if (place != in_pinned_memory && bytes > free_bytes()) return cudaErrorMemoryAllocation;
  Allocation allocation{nullptr, bytes, place};
  void* mapping =
      mmap(nullptr, allocation.mapped_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return cudaErrorMemoryAllocation;
  allocation.mapping = static_cast<std::byte*>(mapping);
  allocation.protect(PROT_READ | PROT_WRITE);
  std::memset(allocation.mapping + page_bytes, 0xff, allocation.inner_bytes());
  if (place != in_pinned_memory) allocation.protect(PROT_NONE);
  allocations.emplace(mapping, allocation);
  *memory = allocation.first();
  return cudaSuccess;
}

cudaError_t release(void* memory) {
  const auto hold = lock_runtime();
  finish_all_streams();
  const Allocation* allocation = allocation_around(memory);
  if (allocation == nullptr) return cudaErrorInvalidValue;
  munmap(allocation->mapping, allocation->mapped_bytes());
  allocations.erase(allocation->mapping);
  return cudaSuccess;
}

void protect_device_memory(int access) {
  for (const auto& [_, allocation] : allocations) {
    if (allocation.place != in_pinned_memory) allocation.protect(access);
  }
}

bool is_mapped(std::uintptr_t address) {
  constexpr std::uintptr_t lowest_likely = std::uintptr_t{1} << 40;
  unsigned char is_resident = 0;
  return address >= lowest_likely &&
         mincore(reinterpret_cast<void*>(address - address % page_bytes), 1, &is_resident) == 0;
}

}  // namespace

int place_of(const void* first, std::size_t bytes) {
  const Allocation* allocation = allocation_around(first);
  if (allocation == nullptr) return in_ordinary_memory;
  const auto offset = static_cast<const std::byte*>(first) - allocation->first();
  return offset >= 0 && offset + bytes <= allocation->bytes ? allocation->place : across_an_edge;
}

bool holds_foreign_address(std::span<const std::byte> argument) {
  const auto hold = lock_runtime();
  for (; argument.size() >= sizeof(void*); argument = argument.subspan(sizeof(void*))) {
    std::uintptr_t word = 0;
    std::memcpy(&word, argument.data(), sizeof word);
    const Allocation* allocation = allocation_around(reinterpret_cast<const void*>(word));
    const bool is_foreign = allocation == nullptr ? is_mapped(word)
                                                  : allocation->place != current_card() &&
                                                        allocation->place != in_pinned_memory;
    if (!is_foreign) continue;
    refuse(cudaErrorIllegalAddress, "a kernel was given an address of the host or another card");
    return true;
  }
  return false;
}

DeviceAccess::DeviceAccess() {
  if (open_accesses++ == 0) protect_device_memory(PROT_READ | PROT_WRITE);
}

DeviceAccess::~DeviceAccess() {
  if (--open_accesses == 0) protect_device_memory(PROT_NONE);
}

}  // namespace tercet::emulation

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const auto hold = tercet::emulation::lock_runtime();
  *free = tercet::emulation::free_bytes();
  *total = tercet::emulation::card_memory();
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return tercet::emulation::allocate(memory, bytes, tercet::emulation::current_card());
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return tercet::emulation::allocate(memory, bytes, tercet::emulation::in_pinned_memory);
}

cudaError_t cudaFree(void* memory) { return tercet::emulation::release(memory); }
cudaError_t cudaFreeHost(void* memory) { return tercet::emulation::release(memory); }
