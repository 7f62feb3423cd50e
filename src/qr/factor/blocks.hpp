#pragma once

#include "qr/matrix/axis.hpp"

namespace tercet::qr {

/// A matrix's columns cut into blocks that each have one owner. The first `panels()` blocks cover
/// the diagonal and are factored in turn; any others are only updated.
class Blocks {
 public:
  /// One more cut is made at `resumed`, where an earlier run with other blocks left off.
  Blocks(Index rows, const Axis& columns, Index width, Index resumed = 0)
      : rows_(rows), width_(width), axis_(columns) {
    const Index diagonal = std::min(rows, columns.size);
    cut_until(diagonal);
    if (const auto at = std::ranges::lower_bound(cuts_, resumed); *at != resumed) {
      cuts_.insert(at, resumed);
    }
    panels_ = count();
    if (diagonal > 0) cut_until(columns.size);
  }

  Index count() const { return std::ssize(cuts_) - 1; }
  Index widest() const { return width_; }
  Index panels() const { return panels_; }
  Range columns(Index block) const {
    const auto at = static_cast<std::size_t>(block);
    return {cuts_[at], cuts_[at + 1]};
  }
  Index columns_before(Index block) const { return cuts_[static_cast<std::size_t>(block)]; }
  Index panel_rows(Index panel) const { return rows_ - columns(panel).begin; }
  int owner(Index block) const { return axis_.owner(columns(block).begin); }
  bool is_mine(Index block) const { return owner(block) == axis_.me; }
  bool is_shared() const { return axis_.parts > 1; }

 private:
  void cut_until(Index end) {
    while (cuts_.back() < end) {
      cuts_.push_back(std::min({end, cuts_.back() + width_, axis_.run_end(cuts_.back())}));
    }
  }

  Index rows_;
  Index width_;
  Axis axis_;
  Index panels_ = 0;
  std::vector<Index> cuts_{0};
};

}  // namespace tercet::qr
