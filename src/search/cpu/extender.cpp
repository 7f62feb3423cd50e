#include "search/cpu/extender.hpp"

#include "search/cpu/ungapped.hpp"

namespace tercet::search {

static_assert(tile_size + window_margin + ungapped_overread <= format::end_padding);

void align_into_sink(BandedAligner& aligner, const Work& work, const Segment& segment,
                     std::span<Band> bands, WorkCounts& counts) {
  const BandedResults results{[&] { return work.sink.least_score(segment); },
                              [&](const Band& band, const Alignment& alignment) {
                                work.sink.add(segment, work.chunk, band.subject_number, alignment);
                              }};
  for (const Band& band : bands) work.chunk.prefetch_title(band.subject_number);
  counts.bands_aligned += std::ssize(bands);
  counts.cells += aligner.align(work.batch.rows(segment), bands, results);
}

Extender::Extender(const Sensitivity& sensitivity, int max_targets, const Scoring& scoring)
    : scoring_(scoring),
      sensitivity_(sensitivity),
      chooser_(max_targets, scoring),
      aligner_(scoring) {}

void Extender::extend(const Bins<SeedHit>& hits, std::size_t bin, std::span<const Segment> segments,
                      const Work& work, WorkCounts& counts) {
  sort_distinct_hits(hits, bin, segments);
  counts.diagonals_extended += std::ssize(windows_);
  prefetched_ = 0;
  passed_.clear();
  passed_ends_.clear();
  const std::uint32_t* starts = tile_starts_.data();
  for (const Segment& segment : segments) {
    rule_ = sensitivity_.extension.for_segment(segment.length, segment.least_score);
    for (int tile = 0; tile < segment.tiles(); ++tile, ++starts)
      score_windows(work, segment, tile, starts[0], starts[1]);
    passed_ends_.push_back(passed_.size());
  }

  for (std::size_t index = 0, next = 0; index < segments.size(); ++index) {
    const Segment& segment = segments[index];
    if (next == passed_ends_[index]) continue;
    rule_ = sensitivity_.extension.for_segment(segment.length, segment.least_score);
    diagonals_.clear();
    for (; next < passed_ends_[index]; ++next) {
      constexpr std::size_t lookahead = 8;
      if (next + 2 * lookahead < passed_.size()) {
        work.chunk.prefetch_sequence_at(passed_[next + lookahead].start,
                                        passed_[next + 2 * lookahead].start);
      }
      for_each_diagonal(scoring_, work.batch.rows(segment), work.chunk.subjects(), passed_[next],
                        rule_.diagonal_score,
                        [&](const Diagonal& diagonal) { diagonals_.push_back(diagonal); });
    }
    const std::span<Band> bands = chooser_.choose(diagonals_, segment, rule_, work.chunk);
    if (!bands.empty()) align_into_sink(aligner_, work, segment, bands, counts);
  }
}

/// A homologue's diagonal is hit many times. The few repeats that slip past the table do no harm.
void Extender::sort_distinct_hits(const Bins<SeedHit>& hits, std::size_t bin,
                                  std::span<const Segment> segments) {
  const std::uint32_t first_tile = segments.front().position / tile_size;
  const std::size_t tiles = positions_in(segments) / tile_size;
  sort_bin(
      hits, bin, tiles, [&](const SeedHit& hit) { return hit.tile - first_tile; }, sorted_,
      tile_starts_);

  constexpr int table_bits = 11;
  std::array<std::uint64_t, 1 << table_bits> recent{};
  windows_.resize(tile_starts_.back());
  std::uint32_t distinct = 0;
  for (std::size_t tile = 0, next = 0; tile < tiles; ++tile) {
    tile_starts_[tile] = distinct;
    for (const std::size_t end = tile_starts_[tile + 1]; next < end; ++next) {
      const auto hit = std::bit_cast<std::uint64_t>(sorted_[next]);
      windows_[distinct] = sorted_[next].chunk_position;
      std::uint64_t& slot = recent[sorted_[next].chunk_position * 0x9e3779b1 >> (32 - table_bits)];
      distinct += std::exchange(slot, hit) != hit ? 1 : 0;
    }
  }
  tile_starts_[tiles] = distinct;
  windows_.resize(distinct);
}

void Extender::score_windows(const Work& work, const Segment& segment, int tile, std::size_t first,
                             std::size_t end) {
  const QueryRows rows = rows_around(work.batch.rows(segment), tile);
  const std::span<const Residue> residues = work.chunk.residues();
  constexpr std::size_t windows_at_once = 64;
  for (; first < end; first += windows_at_once) {
    const auto starts = std::span(windows_).subspan(first, std::min(windows_at_once, end - first));
    for (; prefetched_ < std::min(windows_.size(), first + starts.size() + 24); ++prefetched_) {
      __builtin_prefetch(&residues[windows_[prefetched_]]);
      __builtin_prefetch(&residues[windows_[prefetched_] + tile_size - 1]);
    }
    for (std::uint32_t& start : starts) {
      start = window_start(tile, start);
      work.chunk.verify(residues.subspan(start, rows.length));
    }
    std::uint8_t scores[windows_at_once];
    ungapped_scores(scoring_, rows, residues.data(), starts, scores);
    for (std::size_t i = 0; i < starts.size(); ++i) {
      if (scores[i] >= rule_.diagonal_score)
        passed_.push_back({starts[i], static_cast<std::uint16_t>(tile), scores[i]});
    }
  }
}

}  // namespace tercet::search
