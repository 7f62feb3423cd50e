#pragma once

// CUB's sorts. For .cu files only, and slow to compile.

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/stream.hpp"

namespace tercet::gpu {

/// Calls sort(memory, bytes) as CUB asks: first to learn the bytes, then to sort.
template <class Sort>
void with_workspace(DeviceArray<std::byte>& workspace, Sort sort) {
  std::size_t bytes = 0;
  check(sort(nullptr, bytes), "CUB");
  if (bytes >= workspace.size()) workspace.reserve(2 * bytes + 1);
  check(sort(workspace.data(), bytes), "CUB");
}

/// Sorts the first `count` keys by their bits from `first_bit` to before `end_bit`. The two arrays
/// may change places; `spare` must be as long as the keys.
template <class Key>
void radix_sort(DeviceArray<Key>& keys, DeviceArray<Key>& spare, std::size_t count, int first_bit,
                int end_bit, DeviceArray<std::byte>& workspace, Stream& stream) {
  if (count < 2) return;
  cub::DoubleBuffer<Key> buffers(keys.data(), spare.data());
  with_workspace(workspace, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(memory, bytes, buffers, count, first_bit, end_bit,
                                          stream.handle());
  });
  if (buffers.Current() != keys.data()) std::swap(keys, spare);
}

template <class T, class Less>
void merge_sort(std::span<T> items, Less less, DeviceArray<std::byte>& workspace, Stream& stream) {
  if (items.size() < 2) return;
  with_workspace(workspace, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceMergeSort::SortKeys(memory, bytes, items.data(), items.size(), less,
                                          stream.handle());
  });
}

}  // namespace tercet::gpu
