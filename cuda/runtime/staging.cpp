#include "cuda/runtime/staging.hpp"

#include <algorithm>
#include <bit>

#include "core/parallel_for.hpp"

namespace tercet::gpu {
namespace {

void copy_on_threads(std::span<const std::byte> from, std::byte* to, int threads) {
  constexpr std::size_t task_bytes = 1 << 20;
  if (from.size() <= task_bytes) return void(std::ranges::copy(from, to));
  parallel_for((from.size() + task_bytes - 1) / task_bytes, threads, [&](std::size_t task, int) {
    const std::size_t first = task * task_bytes;
    std::copy_n(&from[first], std::min(task_bytes, from.size() - first), to + first);
  });
}

}  // namespace

Staging::Staging(const Card& card, std::size_t piece_bytes, int threads)
    : piece_bytes_(piece_bytes),
      threads_(threads),
      buffers_{Buffer{PinnedArray<std::byte>(card), Event(card)},
               Buffer{PinnedArray<std::byte>(card), Event(card)}} {}

Staging::Buffer& Staging::next_buffer(std::size_t bytes) {
  Buffer& buffer = buffers_[turn_++ % 2];
  buffer.copied.wait();
  buffer.bytes.reserve(std::min(piece_bytes_, std::bit_ceil(bytes)));
  return buffer;
}

std::vector<Staging::Runs> Staging::pieces_of(const Runs& whole) const {
  const std::size_t step = piece_bytes_ / std::clamp<std::size_t>(whole.length, 1, piece_bytes_);
  std::vector<Runs> pieces;
  for (std::size_t run = 0; run < whole.count; run += step) {
    for (std::size_t done = 0; done < whole.length; done += piece_bytes_) {
      pieces.push_back({whole.from + run * whole.from_stride + done, whole.from_stride,
                        whole.to + run * whole.to_stride + done, whole.to_stride,
                        std::min(piece_bytes_, whole.length - done),
                        std::min(step, whole.count - run)});
    }
  }
  return pieces;
}

void Staging::upload_bytes(const Runs& whole, Stream& stream) {
  for (const auto& [from, from_stride, to, to_stride, length, count] : pieces_of(whole)) {
    Buffer& buffer = next_buffer(length * count);
    for (std::size_t run = 0; run < count; ++run)
      copy_on_threads({from + run * from_stride, length}, buffer.bytes.data() + run * length,
                      threads_);
    stream.copy_runs(buffer.bytes.data(), length, to, to_stride, length, count);
    stream.mark(buffer.copied);
  }
}

void Staging::download_bytes(const Runs& whole, Stream& stream) {
  Buffer* arriving = nullptr;
  Runs awaited{};
  const auto deliver = [&] {
    if (arriving == nullptr) return;
    arriving->copied.wait();
    for (std::size_t run = 0; run < awaited.count; ++run) {
      std::copy_n(arriving->bytes.data() + run * awaited.length, awaited.length,
                  awaited.to + run * awaited.to_stride);
    }
  };
  for (const Runs& piece : pieces_of(whole)) {
    Buffer& buffer = next_buffer(piece.length * piece.count);
    stream.copy_runs(piece.from, piece.from_stride, buffer.bytes.data(), piece.length, piece.length,
                     piece.count);
    stream.mark(buffer.copied);
    deliver();
    arriving = &buffer;
    awaited = piece;
  }
  deliver();
}

}  // namespace tercet::gpu
