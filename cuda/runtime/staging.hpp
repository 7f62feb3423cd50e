#pragma once

#include <array>
#include <span>
#include <vector>

#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/stream.hpp"

namespace tercet::gpu {

/// Moves large arrays between ordinary host memory and a card through two pinned buffers, so that
/// the host copies one piece while the bus carries the other.
class Staging {
 public:
  static constexpr std::size_t usual_piece_bytes = 8 << 20;

  /// One thread copies more slowly than the bus carries; `threads` share each upload.
  explicit Staging(const Card& card, std::size_t piece_bytes = usual_piece_bytes, int threads = 1);

  /// Returns once `from` has been read; the last pieces may still be on their way.
  template <class T>
  void upload(std::span<const T> from, T* to, Stream& stream) {
    upload_runs(from.data(), from.size(), to, from.size(), from.size(), 1, stream);
  }

  /// Returns once `to` is complete.
  template <class T>
  void download(const T* from, std::span<T> to, Stream& stream) {
    download_runs(from, to.size(), to.data(), to.size(), to.size(), 1, stream);
  }

  /// The same for `runs` runs of `length` elements, whose starts lie a stride apart.
  template <class T>
  void upload_runs(const T* from, std::size_t from_stride, T* to, std::size_t to_stride,
                   std::size_t length, std::size_t runs, Stream& stream) {
    upload_bytes(runs_of(from, from_stride, to, to_stride, length, runs), stream);
  }

  template <class T>
  void download_runs(const T* from, std::size_t from_stride, T* to, std::size_t to_stride,
                     std::size_t length, std::size_t runs, Stream& stream) {
    download_bytes(runs_of(from, from_stride, to, to_stride, length, runs), stream);
  }

 private:
  struct Buffer {
    PinnedArray<std::byte> bytes;
    Event copied;
  };

  struct Runs {
    const std::byte* from;
    std::size_t from_stride;
    std::byte* to;
    std::size_t to_stride;
    std::size_t length;
    std::size_t count;
  };

  template <class T>
  static Runs runs_of(const T* from, std::size_t from_stride, T* to, std::size_t to_stride,
                      std::size_t length, std::size_t runs) {
    return {reinterpret_cast<const std::byte*>(from),
            from_stride * sizeof(T),
            reinterpret_cast<std::byte*>(to),
            to_stride * sizeof(T),
            length * sizeof(T),
            runs};
  }

  /// Whole runs, or parts of one, that each fit in a buffer.
  std::vector<Runs> pieces_of(const Runs& whole) const;
  void upload_bytes(const Runs& whole, Stream& stream);
  void download_bytes(const Runs& whole, Stream& stream);
  /// The buffer used less recently, once its last copy is over.
  Buffer& next_buffer(std::size_t bytes);

  std::size_t piece_bytes_;
  int threads_;
  std::array<Buffer, 2> buffers_;
  std::size_t turn_ = 0;
};

}  // namespace tercet::gpu
