#include "cuda/runtime/memory.hpp"

#include <algorithm>

#include "cuda/runtime/check.hpp"

namespace tercet::gpu {

std::uint64_t usable_bytes(const Card& card) {
  std::size_t free = 0;
  std::size_t total = 0;
  TERCET_CUDA(cudaSetDevice(card.number));
  TERCET_CUDA(cudaMemGetInfo(&free, &total));
  return std::min(free, total / card.sharers) / 8 * 7;
}

void* OnDevice::allocate(int card, std::size_t bytes) {
  void* memory = nullptr;
  TERCET_CUDA(cudaSetDevice(card));
  TERCET_CUDA(cudaMalloc(&memory, bytes));
  return memory;
}

void* Pinned::allocate(int card, std::size_t bytes) {
  void* memory = nullptr;
  TERCET_CUDA(cudaSetDevice(card));
  TERCET_CUDA(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable));
  return memory;
}

// Freeing fails only after a fault of the card, which the call that waited for it has reported.
void OnDevice::operator()(void* memory) const { cudaFree(memory); }
void Pinned::operator()(void* memory) const { cudaFreeHost(memory); }

}  // namespace tercet::gpu
