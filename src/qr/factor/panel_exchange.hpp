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

  /// Collective. For the panels from `first` on.
  PanelExchange(const DistributedView& matrix, const Blocks& blocks, Index first, Backend& backend);

  /// The panel whose broadcast is to start next, if its buffer is free of transfers.
  std::optional<Index> next();
  /// The panel that last used the buffer for `step`, or a negative number.
  static Index predecessor(Index step) { return step - buffer_count; }
  /// The message also says that no panel from `end` on will be sent.
  void start_sending(const BlockReflector& reflector, Index end);
  void start_receiving();

  /// Advances the transfers. Returns how many leading panels have been received or sent off.
  Index poll();
  /// The last panel is not broadcast if no block comes after it.
  bool all_started() const { return started_ >= std::min(steps_, end_); }
  /// The least end that a message has told of.
  Index end() const { return end_; }
  /// How far beyond its own panel a message must put the end: others may already be receiving the
  /// panels between.
  Index notice() const { return blocks_->is_shared() ? buffer_count : 1; }

  /// Valid until the panel's buffer is used again.
  BlockReflector received(Index step);

 private:
  struct Buffer {
    std::unique_ptr<Resident> resident;
    Request transfer;
  };

  Buffer& buffer(Index step) { return buffers_[step % buffer_count]; }
  double& end_in_buffer(Index step) { return storage_[step % buffer_count * buffer_size_]; }
  View t_in_buffer(Index step);
  View v_in_buffer(Index step);
  void start();

  DistributedView matrix_;
  const Blocks* blocks_;
  Backend* backend_;
  Index steps_;
  Index end_;
  Index started_;
  Index present_;
  Index buffer_size_ = 0;
  std::unique_ptr<double[]> storage_;
  std::array<Buffer, buffer_count> buffers_;
};

}  // namespace tercet::qr
