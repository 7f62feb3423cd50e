#pragma once

#include <array>
#include <span>

#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/stream.hpp"

namespace tercet::gpu {

/// Moves large arrays between ordinary host memory and a card through two pinned buffers, so that
/// the host copies one piece while the bus carries the other.
class Staging {
 public:
  explicit Staging(const Card& card, std::size_t piece_bytes = 8 << 20);

  /// Returns once `from` has been read; the last pieces may still be on their way.
  template <class T>
  void upload(std::span<const T> from, T* to, Stream& stream) {
    upload_bytes(std::as_bytes(from), reinterpret_cast<std::byte*>(to), stream);
  }

  /// Returns once `to` is complete.
  template <class T>
  void download(const T* from, std::span<T> to, Stream& stream) {
    download_bytes(reinterpret_cast<const std::byte*>(from), std::as_writable_bytes(to), stream);
  }

 private:
  struct Buffer {
    PinnedArray<std::byte> bytes;
    Event copied;
  };

  void upload_bytes(std::span<const std::byte> from, std::byte* to, Stream& stream);
  void download_bytes(const std::byte* from, std::span<std::byte> to, Stream& stream);
  /// The buffer used less recently, once its last copy is over.
  Buffer& next_buffer(std::size_t bytes);

  std::size_t piece_bytes_;
  std::array<Buffer, 2> buffers_;
  std::size_t turn_ = 0;
};

}  // namespace tercet::gpu
