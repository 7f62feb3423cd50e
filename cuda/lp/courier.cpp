#include "cuda/lp/courier.hpp"

#include <algorithm>
#include <utility>

namespace tercet::lp::device {

// Pinning takes about a millisecond for each few megabytes, so the pieces are small.
Courier::Courier(const gpu::Card& card, const std::string& purpose)
    : room_(card, 64 << 10), staging_(card, 2 << 20), stream_(card, purpose) {}

/// It grows until the transfers between two waits fit.
std::byte* Courier::take_room(std::size_t bytes) {
  constexpr std::size_t line = 128;
  bytes = (bytes + line - 1) / line * line;
  if (taken_ + bytes > room_.size()) {
    const std::size_t wanted = 2 * (taken_ + bytes);
    wait();
    room_.reserve(wanted);
  }
  return room_.data() + std::exchange(taken_, taken_ + bytes);
}

void Courier::send_bytes(std::span<const std::byte> from, std::byte* to) {
  std::byte* const pinned = take_room(from.size());
  std::ranges::copy(from, pinned);
  stream_.copy(pinned, to, from.size());
}

void Courier::receive_bytes(const std::byte* from, std::span<std::byte> to) {
  std::byte* const pinned = take_room(to.size());
  stream_.copy(from, pinned, to.size());
  deliveries_.push_back({pinned, to});
}

void Courier::wait() {
  stream_.wait();
  for (const auto& [from, to] : deliveries_) std::copy_n(from, to.size(), to.begin());
  deliveries_.clear();
  taken_ = 0;
}

}  // namespace tercet::lp::device
