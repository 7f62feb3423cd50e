#pragma once

#include <array>
#include <optional>

#include "qr/backend.hpp"
#include "qr/factor/blocks.hpp"
#include "qr/matrix/distributed.hpp"

namespace tercet::qr {

/// Broadcasts each panel's V and T across a grid row, in order and without blocking. Its few
/// buffers bound both the memory and how far one rank can look ahead of another. Main thread only.
class PanelExchange {
 public:
  static constexpr Index buffer_count = 3;

  /// Collective.
  PanelExchange(const DistributedView& matrix, const Blocks& blocks, Backend& backend);

  /// The panel whose broadcast is to start next, if its buffer is free of transfers.
  std::optional<Index> next();
  /// The panel that last used the buffer for `step`, or a negative number.
  static Index predecessor(Index step) { return step - buffer_count; }
  void start_sending(const BlockReflector& reflector);
  void start_receiving();

  /// Advances the transfers. Returns how many leading panels have been received or sent off.
  Index poll();
  bool all_started() const { return started_ == steps_; }
  /// How many panels are broadcast: the last is not, if no block comes after it.
  Index steps() const { return steps_; }

  /// Valid until the panel's buffer is used again.
  BlockReflector received(Index step);

 private:
  struct Buffer {
    std::unique_ptr<Resident> resident;
    Request transfer;
  };

  Buffer& buffer(Index step) { return buffers_[step % buffer_count]; }
  View t_in_buffer(Index step);
  View v_in_buffer(Index step);
  void start();

  DistributedView matrix_;
  const Blocks* blocks_;
  Backend* backend_;
  Index steps_;
  Index started_ = 0;
  Index present_ = 0;
  Index buffer_size_ = 0;
  std::unique_ptr<double[]> storage_;
  std::array<Buffer, buffer_count> buffers_;
};

}  // namespace tercet::qr
