#include "search/cpu/extender.hpp"

#include "search/cpu/ungapped.hpp"

namespace tercet::search {
namespace {

/// A tile's window reaches this far into its neighbours, so that no seed lies at its edge.
constexpr int window_margin = 16;
static_assert(tile_size + window_margin + ungapped_overread <= format::end_padding);

}  // namespace

void align_into_sink(BandedAligner& aligner, const Work& work, const Segment& segment,
                     std::span<Band> bands, WorkCounts& counts) {
  const BandedResults results{[&] { return work.sink.least_score(segment); },
                              [&](const Band& band, const Alignment& alignment) {
                                work.sink.add(segment, work.chunk, band.subject_number, alignment);
                              }};
  counts.bands_aligned += std::ssize(bands);
  counts.cells += aligner.align(work.batch.rows(segment), bands, results);
}

Extender::Extender(const Sensitivity& sensitivity, int max_targets, const Scoring& scoring)
    : scoring_(scoring),
      diagonal_score_(sensitivity.diagonal_score),
      chooser_(sensitivity, max_targets, scoring),
      aligner_(scoring) {}

void Extender::extend(const Bins<SeedHit>& hits, std::size_t bin, std::span<const Segment> segments,
                      const Work& work, WorkCounts& counts) {
  sort_distinct_hits(hits, bin, segments);
  counts.diagonals_extended += std::ssize(windows_);
  prefetched_ = 0;
  const std::uint32_t* starts = tile_starts_.data();
  for (const Segment& segment : segments) {
    diagonals_.clear();
    for (int tile = 0; tile < segment.tiles(); ++tile, ++starts) {
      if (starts[0] < starts[1]) extend_tile(work, segment, tile, starts[0], starts[1]);
    }
    if (diagonals_.empty()) continue;
    const std::span<Band> bands = chooser_.choose(diagonals_, segment, work.chunk);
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

void Extender::extend_tile(const Work& work, const Segment& segment, int tile, std::size_t first,
                           std::size_t end) {
  const int first_row = std::max(0, tile * tile_size - window_margin);
  const QueryRows rows = work.batch.rows(segment).part(
      first_row, std::min(segment.length, (tile + 1) * tile_size + window_margin));
  const std::span<const Residue> residues = work.chunk.residues();
  constexpr std::size_t windows_at_once = 64;
  for (; first < end; first += windows_at_once) {
    const auto starts = std::span(windows_).subspan(first, std::min(windows_at_once, end - first));
    for (; prefetched_ < std::min(windows_.size(), first + starts.size() + 24); ++prefetched_) {
      __builtin_prefetch(&residues[windows_[prefetched_]]);
      __builtin_prefetch(&residues[windows_[prefetched_] + tile_size - 1]);
    }
    for (std::uint32_t& start : starts) {
      start -= tile * tile_size - first_row;
      work.chunk.verify(residues.subspan(start, rows.length));
    }
    std::uint8_t scores[windows_at_once];
    ungapped_scores(scoring_, rows, residues.data(), starts, scores);
    for (std::size_t i = 0; i < starts.size(); ++i) {
      if (scores[i] < diagonal_score_) continue;
      add_diagonals(work.chunk, rows, starts[i], scores[i],
                    {0, -first_row, static_cast<std::uint16_t>(tile), 0});
    }
  }
}

/// A window may run over several subjects; then, as after saturation, each is scored afresh.
void Extender::add_diagonals(const Chunk& chunk, const QueryRows& rows, std::uint32_t start,
                             int score, Diagonal place) {
  const std::uint32_t end = start + rows.length;
  for (std::uint32_t subject = chunk.sequence_at(start);
       subject < chunk.sequence_count() && chunk.start(subject) < end; ++subject) {
    const int shift = static_cast<int>(start - chunk.start(subject));
    const QueryRows overlap =
        rows.part(std::max(0, -shift), std::min(rows.length, chunk.length(subject) - shift));
    const bool is_exact = overlap.length == rows.length && score < saturated_score;
    const int own = is_exact
                        ? score
                        : ungapped_score(scoring_, overlap,
                                         &chunk.residues()[std::max(start, chunk.start(subject))]);
    if (own >= diagonal_score_)
      diagonals_.push_back(
          {subject, place.offset + shift, place.tile, static_cast<std::uint16_t>(own)});
  }
}

}  // namespace tercet::search
