#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/staging.hpp"
#include "cuda/runtime/stream.hpp"

namespace tercet::lp::device {

/// A stream, and the pinned memory through which an iteration's vectors cross the bus without
/// making the host wait. Declare it after the device arrays that its work uses.
class Courier {
 public:
  Courier(const gpu::Card& card, const std::string& purpose);

  /// `from` is free again on return.
  template <class T>
  void send(std::span<const T> from, T* to) {
    send_bytes(std::as_bytes(from), reinterpret_cast<std::byte*>(to));
  }
  /// The same for a matrix.
  template <class T>
  void send_large(std::span<const T> from, T* to) {
    staging_.upload(from, to, stream_);
  }
  /// `to` is complete after wait().
  template <class T>
  void receive(const T* from, std::span<T> to) {
    receive_bytes(reinterpret_cast<const std::byte*>(from), std::as_writable_bytes(to));
  }

  void wait();
  gpu::Stream& stream() { return stream_; }

 private:
  struct Delivery {
    const std::byte* from;
    std::span<std::byte> to;
  };

  void send_bytes(std::span<const std::byte> from, std::byte* to);
  void receive_bytes(const std::byte* from, std::span<std::byte> to);
  std::byte* take_room(std::size_t bytes);

  gpu::PinnedArray<std::byte> room_;
  std::size_t taken_ = 0;
  std::vector<Delivery> deliveries_;
  gpu::Staging staging_;
  gpu::Stream stream_;
};

}  // namespace tercet::lp::device
