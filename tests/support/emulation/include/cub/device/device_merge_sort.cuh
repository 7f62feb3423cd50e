#pragma once

// Stands in for CUB's header.

#include <cuda_runtime.h>

#include <algorithm>

namespace cub {

struct DeviceMergeSort {
  template <class Key, class Less>
  static cudaError_t SortKeys(void* workspace, std::size_t& workspace_bytes, Key* keys,
                              std::size_t count, Less less, cudaStream_t stream) {
    workspace_bytes = count * sizeof(Key);
    if (workspace == nullptr) return cudaSuccess;
    return tercet::emulation::enqueue(stream, {workspace, keys, keys + count},
                                      [=] { std::sort(keys, keys + count, less); });
  }
};

}  // namespace cub
