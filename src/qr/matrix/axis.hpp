#pragma once

#include "qr/matrix/view.hpp"

namespace tercet::qr {

/// The rows or columns of a matrix, dealt out in blocks to `parts` ranks in turn, as seen by the
/// rank `me`. Indices are global unless they are called local.
struct Axis {
  Index size = 0;
  Index block = 1;
  int parts = 1;
  int me = 0;
  Index offset = 0;  ///< Where index 0 falls in the pattern that starts with rank 0's block.

  int owner(Index index) const { return static_cast<int>((index + offset) / block % parts); }
  bool owns(Index index) const { return owner(index) == me; }

  /// How many indices before `index` are mine: its local index, if it is mine too.
  Index local(Index index) const {
    return parts == 1 ? index : mine_in_pattern(index + offset) - mine_in_pattern(offset);
  }
  Range local(Range range) const { return {local(range.begin), local(range.end)}; }
  Index local_size() const { return local(size); }

  Index global(Index local_index) const {
    if (parts == 1) return local_index;
    const Index at = local_index + mine_in_pattern(offset);
    return (at / block * parts + me) * block + at % block - offset;
  }

  /// The end of the run of indices from `index` on that has one owner.
  Index run_end(Index index) const {
    return parts == 1 ? size : std::min(size, index + block - (index + offset) % block);
  }

  /// Calls body(global range, local range) for each run of my indices within `range`.
  template <class Body>
  void for_my_runs(Range range, const Body& body) const {
    for (Index at = local(range.begin), end = local(range.end); at < end;) {
      const Index first = global(at);
      const Index length = std::min(run_end(first), range.end) - first;
      body(Range{first, first + length}, Range{at, at + length});
      at += length;
    }
  }

  Axis slice(Range range) const { return {range.size(), block, parts, me, offset + range.begin}; }
  Axis from(Index first) const { return slice({first, size}); }
  Axis seen_by(int rank) const { return {size, block, parts, rank, offset}; }

 private:
  Index mine_in_pattern(Index length) const {
    const Index cycle = block * parts;
    return length / cycle * block + std::clamp<Index>(length % cycle - me * block, 0, block);
  }
};

}  // namespace tercet::qr
