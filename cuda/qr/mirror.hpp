#pragma once

// Where the columns of a matrix are. A site is a card's position in the rank's list, or the CPU.

#include <span>
#include <vector>

#include "qr/matrix/view.hpp"

namespace tercet::qr::device {

inline constexpr int cpu_site = -1;

/// Where a block of columns is updated.
struct Home {
  int site = cpu_site;
  /// Its position among the blocks that stay on that card. A card's other blocks stay on the host,
  /// and are streamed through it.
  Index slot = -1;
};

/// Deals blocks to the cards in turn. Counting from the last, every `cpu_period`th goes to the CPU
/// instead. Each card keeps as many as it has `room` for: the last, which are updated most often.
std::vector<Home> deal_blocks(Index blocks, std::span<const Index> room, Index cpu_period);

/// Columns of a view that have one site and lie side by side in its memory or in the host's.
struct Run {
  /// Calls body(range in the view, those columns) for each of `places`.
  template <class Body>
  void for_places(const Body& body) const {
    Index first = 0;
    for (const Range place : places) {
      body(place, columns.column_block({first, first + place.size()}));
      first += place.size();
    }
  }

  int site;
  bool is_resident;
  View columns;
  std::vector<Range> places;
};

/// Some host memory, and where its content is.
struct Mirror {
  bool holds(const double* address) const {
    return address >= host.data &&
           address < host.data + (host.columns - 1) * host.stride + host.rows;
  }
  /// For a part of `host` that is not empty. A streamed run is at most a block.
  std::vector<Run> runs(ConstView part) const;

  View host;
  Index block;
  std::vector<Home> homes;
  std::vector<View> on_cards;  ///< Each card's resident blocks.
};

}  // namespace tercet::qr::device
