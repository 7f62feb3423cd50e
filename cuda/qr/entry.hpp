#pragma once

#include <span>

#include "cuda/host/card.hpp"
#include "qr/backend.hpp"

namespace tercet::qr::device {

struct QrEntry {
  static constexpr const char* symbol = "tercet_gpu_qr";

  /// A back end on some cards, of which there is at least one, and `threads` threads.
  std::unique_ptr<Backend> (*make_backend)(std::span<const gpu::Card> cards, int threads);
};

}  // namespace tercet::qr::device
