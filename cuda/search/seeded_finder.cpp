#include <bit>

#include "cuda/search/band_finder.hpp"

namespace tercet::search::device {
namespace {

class SeededFinder final : public BandFinder {
 public:
  explicit SeededFinder(Stages& stages) : stages_(stages) {}

  std::size_t most_positions(const Chunk&) const override {
    return stages_.list_bytes() / sizeof(Word);
  }

  std::span<ScoredBand> find(RoundWork& round) override {
    const HitLayout layout{static_cast<int>(std::bit_width(round.round.subjects.residues.size()))};
    const std::span<const Word> seeds = find_seeds(round);
    const std::span<const Word> hits = find_hits(round, seeds, layout);
    const std::span<OfSegment<Diagonal>> diagonals = find_diagonals(round, hits, layout);
    const std::span<const OfSegment<Chain>> chains = find_chains(round, diagonals);
    return stages_.list("GPU chain", bands_, [&](List<ScoredBand> bands) {
      stream_.zero(stages_.make_room(depths_, round.round.segment_of_tile.size()));
      list_best_bands(round.round, chains, depths_.data(), bands, stream_);
    });
  }

 private:
  std::span<const Word> find_seeds(RoundWork& round) {
    const auto seeds = stages_.list("GPU seed", seeds_, [&](List<Word> list) {
      map_tiles(round.round, stream_);
      list_seeds(round.round, list, stream_);
    });
    round.counts.seeds = std::ssize(seeds);
    return stages_.sort(seeds_, hits_, seeds.size(), SeedWord::key_bit,
                        SeedWord::key_bit + static_cast<int>(std::bit_width(seed_shape.key_count)));
  }

  std::span<const Word> find_hits(RoundWork& round, std::span<const Word> seeds, HitLayout layout) {
    const auto hits = stages_.list("GPU scan", hits_, [&](List<Word> list) {
      round.chunk.for_each_part(round.work.chunk, entries_, stages_, [&](const TablePart& part) {
        scan_table(round.round, part, seeds, layout, list, stream_);
      });
    });
    round.counts.entries_scanned = static_cast<std::int64_t>(stages_.tallies().work);
    round.counts.seed_hits = std::ssize(hits);
    const auto tile_bits = static_cast<int>(std::bit_width(round.round.segment_of_tile.size()));
    return stages_.sort(hits_, seeds_, hits.size(), 0, layout.position_bits + tile_bits);
  }

  std::span<OfSegment<Diagonal>> find_diagonals(RoundWork& round, std::span<const Word> hits,
                                                HitLayout layout) {
    const auto diagonals = stages_.list("GPU ungapped", diagonals_, [&](auto list) {
      list_diagonals(round.round, hits, layout, list, stream_);
    });
    round.counts.diagonals_extended = static_cast<std::int64_t>(stages_.tallies().work);
    stages_.sort(diagonals);
    return diagonals;
  }

  /// Chaining cannot be redone, so it gets room for a chain from every diagonal.
  std::span<const OfSegment<Chain>> find_chains(const RoundWork& round,
                                                std::span<OfSegment<Diagonal>> diagonals) {
    stages_.note_list(diagonals.size() * sizeof(OfSegment<Chain>));
    stages_.make_room(chains_, diagonals.size());
    const int tiles = std::ranges::max(round.work.segments, {}, &Segment::length).tiles();
    const std::size_t block_scores = std::size_t{chain_block_threads} * tiles;
    const std::size_t blocks =
        std::min<std::size_t>({diagonals.size() / chain_block_threads,
                               stages_.list_bytes() / 8 / block_scores,
                               32 * std::size_t(stages_.card().multiprocessors)}) +
        1;
    const auto tile_scores = stages_.make_room(tile_scores_, blocks * block_scores);
    const auto chains = stages_.list("GPU chain", chains_, [&](auto list) {
      stream_.zero(tile_scores);
      list_chains(round.round, diagonals, tile_scores, tiles, list, stream_);
    });
    stages_.sort(chains);
    return chains;
  }

  Stages& stages_;
  Stream& stream_ = stages_.stream;
  DeviceArray<Word> seeds_{stages_.card()};  // each is the other's spare in sorting
  DeviceArray<Word> hits_{stages_.card()};
  DeviceArray<std::uint8_t> entries_{stages_.card()};
  DeviceArray<OfSegment<Diagonal>> diagonals_{stages_.card()};
  DeviceArray<std::uint16_t> tile_scores_{stages_.card()};
  DeviceArray<OfSegment<Chain>> chains_{stages_.card()};
  DeviceArray<std::uint32_t> depths_{stages_.card()};
  DeviceArray<ScoredBand> bands_{stages_.card()};
};

}  // namespace

std::unique_ptr<BandFinder> make_seeded_finder(Stages& stages) {
  return std::make_unique<SeededFinder>(stages);
}

}  // namespace tercet::search::device
