#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include "cuda/host/card.hpp"

namespace tercet::gpu {

/// What this rank may allocate on the card now: its share, less a margin for CUDA's own needs.
std::uint64_t usable_bytes(const Card& card);

struct OnDevice {
  static void* allocate(int card, std::size_t bytes);
  void operator()(void* memory) const;
};

/// Host memory that is copied to and from any card while kernels run.
struct Pinned {
  static void* allocate(int card, std::size_t bytes);
  void operator()(void* memory) const;
};

/// Uninitialised. Allocating and freeing are slow and wait for the whole card, so keep arrays
/// between calls. Converts to std::span, which kernels take.
template <class T, class Place>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Array() = default;
  explicit Array(const Card& card, std::size_t size = 0) : card_(card.number) { allocate(size); }

  /// The first `size` elements, after growing if need be, which loses the content.
  std::span<T> reserve(std::size_t size) {
    if (size > this->size()) allocate(size);
    return {data(), size};
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return memory_ ? size_ : 0; }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  std::span<T> span() const { return {data(), size()}; }

 private:
  void allocate(std::size_t size) {
    memory_.reset();
    if (size > 0) memory_.reset(Place::allocate(card_, size * sizeof(T)));
    size_ = size;
  }

  int card_ = 0;
  std::size_t size_ = 0;
  std::unique_ptr<void, Place> memory_;
};

template <class T>
using DeviceArray = Array<T, OnDevice>;
template <class T>
using PinnedArray = Array<T, Pinned>;

}  // namespace tercet::gpu
