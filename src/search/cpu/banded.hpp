#pragma once

#include <functional>
#include <span>

#include "core/page_buffer.hpp"
#include "search/alignment.hpp"
#include "search/extension/band.hpp"
#include "search/scoring/scoring.hpp"

namespace tercet::search {

struct BandedResults {
  /// Asked before each traceback; lower scores are dropped. At least 1.
  std::function<int()> least_score;
  std::function<void(const Band&, const Alignment&)> add;
};

/// One thread's banded Smith-Waterman with affine gaps, one band a vector lane.
///
/// An alignment ends at the first best cell, by row and then diagonal. From there it prefers a
/// pair, then the shortest gap in the query, then the shortest gap in the subject. So the result
/// does not depend on the vector target or on the other bands.
class BandedAligner {
 public:
  /// Longer matrices are kept as checkpoints between strips of about `strip_bytes`.
  explicit BandedAligner(const Scoring& scoring, std::size_t strip_bytes = 2 << 20);

  /// Overwrites `bands`; returns the number of cells computed.
  std::int64_t align(const QueryRows& query, std::span<Band> bands, const BandedResults& results);

  struct Workspace {
    /// Aligned for any vector; the content does not survive growth.
    std::byte* reserve(std::size_t bytes) {
      if (memory.as<std::byte>().size() < bytes) memory = PageBuffer(bytes + bytes / 4);
      return memory.as<std::byte>().data();
    }

    const Scoring& scoring;
    std::size_t strip_bytes;
    PageBuffer memory = {};
    std::vector<Alignment> alignments = {};  // by lane, kept for their gaps' capacity
    std::int64_t cells = 0;
  };

 private:
  Workspace workspace_;
};

}  // namespace tercet::search
