#pragma once

#include <vector>

#include "search/backend.hpp"
#include "search/cpu/band_chooser.hpp"
#include "search/cpu/banded.hpp"
#include "search/cpu/bucket_scanner.hpp"

namespace tercet::search {

/// Aligns `bands` of a segment, and gives the alignments to the work's sink.
void align_into_sink(BandedAligner& aligner, const Work& work, const Segment& segment,
                     std::span<Band> bands, WorkCounts& counts);

/// One thread's way from seed hits to alignments: ungapped extension, bands, gapped extension.
class Extender {
 public:
  Extender(const Sensitivity& sensitivity, int max_targets, const Scoring& scoring);

  /// `bin` holds the hits of `segments`, and of no others.
  void extend(const Bins<SeedHit>& hits, std::size_t bin, std::span<const Segment> segments,
              const Work& work, WorkCounts& counts);

 private:
  void sort_distinct_hits(const Bins<SeedHit>& hits, std::size_t bin,
                          std::span<const Segment> segments);
  void score_windows(const Work& work, const Segment& segment, int tile, std::size_t first,
                     std::size_t end);

  const Scoring& scoring_;
  const Sensitivity& sensitivity_;
  ExtensionRule rule_{};  // of the segment at hand
  BandChooser chooser_;
  BandedAligner aligner_;

  std::vector<SeedHit> sorted_;
  std::vector<std::uint32_t> tile_starts_;  // into `windows_`, by tile of the bin
  std::vector<std::uint32_t> windows_;      // chunk positions
  std::size_t prefetched_ = 0;
  std::vector<Window> passed_;
  std::vector<std::size_t> passed_ends_;  // by segment of the bin
  std::vector<Diagonal> diagonals_;
};

}  // namespace tercet::search
