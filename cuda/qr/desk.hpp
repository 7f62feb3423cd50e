#pragma once

#include "cuda/qr/lane.hpp"

namespace tercet::qr::device {

/// Columns start on the card's cache lines.
inline Index stride_on_card(Index rows) { return round_up(rows, 16); }

/// Room on a card for a block of columns that lives elsewhere.
class BlockBuffer {
 public:
  explicit BlockBuffer(const gpu::Card& card) : values_(card) {}

  bool fits(Index rows, Index columns) const {
    return stride_on_card(rows) * columns <= std::ssize(values_);
  }
  /// It is given room for `most_rows` at once, as growing waits for the whole card.
  View take(Index rows, Index columns, Index most_rows) {
    values_.reserve(stride_on_card(most_rows) * columns);
    return {values_.data(), rows, columns, stride_on_card(rows)};
  }

 private:
  gpu::DeviceArray<double> values_;
};

/// What one of the concurrent tasks has on one card.
struct Desk {
  static constexpr Index buffer_count = 2;

  explicit Desk(const gpu::Card& card)
      : reflectors(card),
        visitors(card),
        urgent(card, "panels", gpu::Stream::Priority::high),
        bulk(card, "updates", gpu::Stream::Priority::normal) {}

  BlockBuffer reflectors;
  BlockBuffer visitors;  ///< For a streamed block, or a panel that is not all on this card.
  Lane urgent;           ///< For panels, and the updates that they wait for.
  Lane bulk;
};

}  // namespace tercet::qr::device
