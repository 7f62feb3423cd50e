#pragma once

// Stands in for CUB's header.

#include <cuda_runtime.h>

#include <algorithm>

namespace cub {

template <class T>
struct DoubleBuffer {
  DoubleBuffer(T* current, T* alternate) : buffers{current, alternate} {}
  T* Current() { return buffers[selector]; }
  T* Alternate() { return buffers[selector ^ 1]; }

  T* buffers[2];
  int selector = 0;
};

struct DeviceRadixSort {
  /// As in CUB, each pass over eight bits moves the keys to the other buffer.
  template <class Key>
  static cudaError_t SortKeys(void* workspace, std::size_t& workspace_bytes,
                              DoubleBuffer<Key>& keys, std::size_t count, int begin_bit,
                              int end_bit, cudaStream_t stream) {
    workspace_bytes = 1024;
    if (workspace == nullptr) return cudaSuccess;
    for (int bit = begin_bit; bit < end_bit; bit += 8, keys.selector ^= 1) {
      const Key* from = keys.Current();
      Key* to = keys.Alternate();
      const Key mask = (Key{1} << std::min(8, end_bit - bit)) - 1;
      const cudaError_t status =
          tercet::emulation::enqueue(stream, {from + count, to + count}, [=] {
            std::size_t next[257] = {};
            for (const Key key : std::span(from, count)) ++next[(key >> bit & mask) + 1];
            for (int digit = 1; digit < 256; ++digit) next[digit] += next[digit - 1];
            for (const Key key : std::span(from, count)) to[next[key >> bit & mask]++] = key;
          });
      if (status != cudaSuccess) return status;
    }
    return cudaSuccess;
  }
};

}  // namespace cub
