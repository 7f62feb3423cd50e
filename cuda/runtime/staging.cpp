#include "cuda/runtime/staging.hpp"

#include <algorithm>
#include <bit>

namespace tercet::gpu {

Staging::Staging(const Card& card, std::size_t piece_bytes)
    : piece_bytes_(piece_bytes),
      buffers_{Buffer{PinnedArray<std::byte>(card), Event(card)},
               Buffer{PinnedArray<std::byte>(card), Event(card)}} {}

Staging::Buffer& Staging::next_buffer(std::size_t bytes) {
  Buffer& buffer = buffers_[turn_++ % 2];
  buffer.copied.wait();
  buffer.bytes.reserve(std::min(piece_bytes_, std::bit_ceil(bytes)));
  return buffer;
}

void Staging::upload_bytes(std::span<const std::byte> from, std::byte* to, Stream& stream) {
  for (std::size_t done = 0; done < from.size(); done += piece_bytes_) {
    const auto piece = from.subspan(done, std::min(piece_bytes_, from.size() - done));
    Buffer& buffer = next_buffer(piece.size());
    std::ranges::copy(piece, buffer.bytes.data());
    stream.copy(buffer.bytes.data(), to + done, piece.size());
    stream.mark(buffer.copied);
  }
}

void Staging::download_bytes(const std::byte* from, std::span<std::byte> to, Stream& stream) {
  Buffer* arriving = nullptr;
  std::span<std::byte> destination;
  const auto deliver = [&] {
    if (arriving == nullptr) return;
    arriving->copied.wait();
    std::copy_n(arriving->bytes.data(), destination.size(), destination.begin());
  };
  for (std::size_t done = 0; done < to.size(); done += piece_bytes_) {
    const auto piece = to.subspan(done, std::min(piece_bytes_, to.size() - done));
    Buffer& buffer = next_buffer(piece.size());
    stream.copy(from + done, buffer.bytes.data(), piece.size());
    stream.mark(buffer.copied);
    deliver();
    arriving = &buffer;
    destination = piece;
  }
  deliver();
}

}  // namespace tercet::gpu
