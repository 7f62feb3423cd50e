#pragma once

#include "cuda/host/gpus.hpp"
#include "qr/backend.hpp"

namespace tercet::qr {

/// What a rank factors with.
struct Processors {
  std::unique_ptr<Backend> backend;
  double card_bytes = 0;  ///< For Settings.
};

/// Collective. The rank's threads, with its cards if they are demanded or a matrix of this size
/// gains from them.
Processors choose_processors(Index rows, Index columns, int threads, gpu::Gpus& gpus,
                             Communicator& ranks);

}  // namespace tercet::qr
