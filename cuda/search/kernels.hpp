#pragma once

// The stages of a round, each of which adds work to a stream. They follow the CPU's rules exactly.

#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/stream.hpp"
#include "cuda/search/views.hpp"

namespace tercet::search::device {

using gpu::DeviceArray;
using gpu::Stream;

// seeding.cu

void map_tiles(const Round& round, Stream& stream);
void list_seeds(const Round& round, List<Word> seeds, Stream& stream);

// scan.cu

/// `seeds` are sorted by key. The work is the pairs of a seed and an entry.
void scan_table(const Round& round, const TablePart& table, std::span<const Word> seeds,
                HitLayout layout, List<Word> hits, Stream& stream);

// extension.cu

/// `hits` are sorted. The work is the distinct ones.
void list_diagonals(const Round& round, std::span<const Word> hits, HitLayout layout,
                    List<OfSegment<Diagonal>> diagonals, Stream& stream);
inline constexpr unsigned chain_block_threads = 64;
/// `diagonals` are sorted, and used up. `tile_scores` has `tiles` zeros for each thread of the
/// blocks to use.
void list_chains(const Round& round, std::span<OfSegment<Diagonal>> diagonals,
                 std::span<std::uint16_t> tile_scores, int tiles, List<OfSegment<Chain>> chains,
                 Stream& stream);
/// `chains` are sorted, and `depths` has a zero for each tile of the round.
void list_best_bands(const Round& round, std::span<const OfSegment<Chain>> chains,
                     std::uint32_t* depths, List<ScoredBand> bands, Stream& stream);

// gapped.cu

/// A traceback keeps about this many scores at once.
inline constexpr int strip_words = 24 << 10;

/// Sets each band's score and best row. The work is the cells.
void score_bands(const Round& round, std::span<ScoredBand> bands, const BandScratch& scratch,
                 Tallies* tallies, Stream& stream);
/// Lists the bands that reach their segment's least score.
void list_ranks(const Round& round, std::span<const ScoredBand> bands, List<Word> ranks,
                Stream& stream);

/// A segment's best `max_targets` bands are traced back first; they mostly rule out the others.
enum class Wave { best, rest };

/// `ranks` are sorted. Counts the bands that are held back for the next wave.
void list_wave(const Round& round, std::span<const Word> ranks, std::span<const ScoredBand> bands,
               Wave wave, List<Word> chosen, Stream& stream);
/// Writes the alignment of each chosen band at its index, with its gaps, last first, in `gaps`.
void trace_bands(const Round& round, std::span<const Word> chosen,
                 std::span<const ScoredBand> bands, const BandScratch& scratch,
                 FlatAlignment* alignments, std::span<Gap> gaps, Tallies* tallies, Stream& stream);

// exact.cu

/// A strip is the slots of one warp: lane l has slots 2l and 2l + 1. Each of the two lines of slots
/// so formed runs on through the strips, and a segment's slots follow each other in one line.
inline constexpr std::size_t slots_a_strip = 64;

constexpr std::size_t words_of_marks(std::size_t subjects) { return (subjects + 31) / 32; }

/// Scores the segments against the subjects that start from `first_position` to before
/// `end_position`, and sets a bit for each pair that reaches the segment's least score. `edges` has
/// room for those positions and a longest protein; `marks` has words_of_marks() for each segment.
void mark_exact_pairs(const Round& round, std::span<const Slot> slots, std::uint32_t first_position,
                      std::uint32_t end_position, uint2* edges, unsigned* marks, Stream& stream);
void list_marked_bands(const Round& round, std::span<const unsigned> marks, List<ScoredBand> bands,
                       Stream& stream);

// sorting.cu

/// As gpu::radix_sort().
void sort_words(DeviceArray<Word>& words, DeviceArray<Word>& spare, std::size_t count,
                int first_bit, int end_bit, DeviceArray<std::byte>& workspace, Stream& stream);
/// By segment, and then by comes_before().
void sort(std::span<OfSegment<Diagonal>> diagonals, DeviceArray<std::byte>& workspace,
          Stream& stream);
void sort(std::span<OfSegment<Chain>> chains, DeviceArray<std::byte>& workspace, Stream& stream);

}  // namespace tercet::search::device
