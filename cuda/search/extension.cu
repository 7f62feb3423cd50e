// From seed hits to bands: ungapped extension, chains, and the choice of the best.

#include "cuda/search/kernels.hpp"
#include "cuda/search/lists.hpp"
#include "search/results/coverage.hpp"

namespace tercet::search::device {
namespace {

/// ungapped_score() with loads of four residues, as each lane's window is in a cache line of its
/// own. The rows start on a multiple of four, and any that fill their last word are padding.
__device__ int window_score(const Scoring& scoring, const QueryRows& rows, const Residue* chunk,
                            std::uint32_t start) {
  const auto* query = reinterpret_cast<const unsigned*>(rows.residues);
  const auto* corrections = reinterpret_cast<const unsigned*>(rows.corrections);
  const auto* subject = reinterpret_cast<const unsigned*>(chunk) + start / 4;
  const unsigned alignment = 0x3210 + 0x1111 * (start % 4);
  int running = 0;
  int best = 0;
  unsigned next = subject[0];
  for (int word = 0; 4 * word < rows.length; ++word) {
    const unsigned last = next;
    next = subject[word + 1];
    const unsigned letters = __byte_perm(last, next, alignment);
    const unsigned residues = query[word];
    const unsigned added = corrections[word];
#pragma unroll
    for (int bit = 0; bit < 32; bit += 8) {
      const int score = scoring.score(static_cast<Residue>(residues >> bit),
                                      static_cast<Residue>(letters >> bit));
      running = __viaddmax_s32(running, score + static_cast<std::int8_t>(added >> bit), 0);
      best = std::max(best, running);
    }
  }
  return best;
}

/// A thread to a hit.
__global__ void list_diagonals_kernel(Round round, std::span<const Word> hits, HitLayout layout,
                                      List<OfSegment<Diagonal>> diagonals) {
  const std::size_t index = gpu::thread_in_grid();
  const bool is_new = index < hits.size() && (index == 0 || hits[index] != hits[index - 1]);
  const int distinct = __syncthreads_count(is_new);
  if (threadIdx.x == 0) atomicAdd(&diagonals.tallies->work, static_cast<Count>(distinct));
  if (!is_new) return;

  const std::uint32_t number = round.segment_of_tile[layout.tile(hits[index])];
  const Segment segment = round.segments[number];
  const auto tile =
      static_cast<std::uint16_t>(layout.tile(hits[index]) - round.position_of(segment) / tile_size);
  const Scoring& scoring = round.settings->scoring;
  const std::uint32_t start = window_start(tile, layout.position(hits[index]));
  const int score = window_score(scoring, rows_around(round.rows(segment), tile),
                                 round.subjects.residues.data(), start);
  const int least_score = round.rule_for(segment).diagonal_score;
  if (score < least_score) return;
  for_each_diagonal(scoring, round.rows(segment), round.subjects,
                    {start, tile, static_cast<std::uint16_t>(score)}, least_score,
                    [&](const Diagonal& diagonal) {
                      append(diagonals, {diagonal, number});
                    });
}

__device__ bool are_of_one_pair(const OfSegment<Diagonal>& first,
                                const OfSegment<Diagonal>& second) {
  return first.segment == second.segment && first.subject == second.subject;
}

/// The thread that meets the first diagonal of a segment and a subject chains them all. That moves
/// them about, but changes none of the values that other threads read.
__global__ void list_chains_kernel(Round round, std::span<OfSegment<Diagonal>> diagonals,
                                   std::uint16_t* tile_scores, int tiles,
                                   List<OfSegment<Chain>> chains) {
  for (std::size_t first = gpu::thread_in_grid(); first < diagonals.size();
       first += gpu::threads_in_grid()) {
    if (first > 0 && are_of_one_pair(diagonals[first - 1], diagonals[first])) continue;
    std::size_t end = first + 1;
    while (end < diagonals.size() && are_of_one_pair(diagonals[first], diagonals[end])) ++end;
    const std::uint32_t number = diagonals[first].segment;
    const Segment segment = round.segments[number];
    Chainer(round.settings->scoring, segment, round.rule_for(segment),
            tile_scores + gpu::thread_in_grid() * tiles)
        .chain(diagonals.subspan(first, end - first), [&](const Chain& chain) {
          append(chains, {chain, number});
        });
  }
}

/// A thread to a chain, but the first chain's thread takes all of a segment that goes by range.
__global__ void list_best_bands_kernel(Round round, std::span<const OfSegment<Chain>> chains,
                                       std::uint32_t* depths, List<ScoredBand> bands) {
  std::size_t index = gpu::thread_in_grid();
  if (index >= chains.size()) return;
  const std::uint32_t number = chains[index].segment;
  const Segment segment = round.segments[number];
  const ExtensionRule rule = round.rule_for(segment);
  const std::size_t most = most_chains(round.settings->max_targets, rule);
  const auto keep = [&](const Chain& chain) {
    append(bands,
           {number, chain.subject, chain.low - rule.band_margin, chain.high + rule.band_margin});
  };
  if (!segment.by_range || round.settings->max_targets == 0) {
    if (index < most || chains[index - most].segment != number) keep(chains[index]);
    return;
  }
  if (index > 0 && chains[index - 1].segment == number) return;
  depths += round.position_of(segment) / tile_size;
  for (; index < chains.size() && chains[index].segment == number; ++index) {
    const Chain& chain = chains[index];
    if (Coverage::add_to(depths, chain.first_tile, chain.last_tile, most).mostly()) keep(chain);
  }
}

}  // namespace

void list_diagonals(const Round& round, std::span<const Word> hits, HitLayout layout,
                    List<OfSegment<Diagonal>> diagonals, Stream& stream) {
  stream.launch(list_diagonals_kernel, gpu::LaunchShape::covering(hits.size()), round, hits, layout,
                diagonals);
}

void list_chains(const Round& round, std::span<OfSegment<Diagonal>> diagonals,
                 std::span<std::uint16_t> tile_scores, int tiles, List<OfSegment<Chain>> chains,
                 Stream& stream) {
  const auto blocks = static_cast<unsigned>(tile_scores.size() / tiles / chain_block_threads);
  stream.launch(list_chains_kernel, {blocks, chain_block_threads}, round, diagonals,
                tile_scores.data(), tiles, chains);
}

void list_best_bands(const Round& round, std::span<const OfSegment<Chain>> chains,
                     std::uint32_t* depths, List<ScoredBand> bands, Stream& stream) {
  stream.launch(list_best_bands_kernel, gpu::LaunchShape::covering(chains.size()), round, chains,
                depths, bands);
}

}  // namespace tercet::search::device
