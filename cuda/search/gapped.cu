// Gapped extension, a warp to a band: scores for all, then tracebacks for those that may be
// reported.

#include "cuda/search/band_matrix.hpp"
#include "cuda/search/kernels.hpp"
#include "search/extension/traceback.hpp"

namespace tercet::search::device {
namespace {

constexpr int band_warps = 4;
/// The state of a band up to this wide is in shared memory.
constexpr int shared_columns = 511;
constexpr int shared_state_words = 2 * shared_columns + 1;

__device__ Band band_of(const Round& round, const ScoredBand& scored) {
  const std::span<const Residue> subject = round.subjects.sequence(scored.subject);
  return {subject, scored.subject, std::max(scored.low, 1 - round.segments[scored.segment].length),
          std::min(scored.high, static_cast<int>(subject.size()) - 1)};
}

/// A warp's scratch words, which begin with the state of a band too wide for shared memory.
class WarpScratch {
 public:
  __device__ WarpScratch(const BandScratch& scratch, int* shared_state, Tallies* tallies)
      : scratch_(scratch), shared_state_(shared_state), tallies_(tallies) {}

  /// Bands differ much in size, so warps take them as they come free.
  __device__ std::size_t next_band() const {
    return gpu::warp_read(lane() == 0 ? atomicAdd(&tallies_->next_band, Count{1}) : 0, 0);
  }

  /// Whether this launch is the one for a band that needs `words` beside its state.
  __device__ bool takes(const Band& band, std::int64_t words) const {
    const std::int64_t need = spilled_words(band) + words;
    if (need > scratch_.words_a_warp && lane() == 0)
      atomicMax(&tallies_->largest_need, static_cast<Count>(need));
    return need > scratch_.words_before && need <= scratch_.words_a_warp;
  }

  __device__ int* state(const Band& band) const {
    return spilled_words(band) == 0 ? shared_state_ : own_words();
  }
  __device__ int* after_state(const Band& band) const { return own_words() + spilled_words(band); }

 private:
  __device__ static std::int64_t spilled_words(const Band& band) {
    return band.width() <= shared_columns ? 0 : BandMatrix::state_words(band);
  }
  __device__ int* own_words() const {
    return scratch_.words + gpu::warp_in_grid() * scratch_.words_a_warp;
  }

  const BandScratch& scratch_;
  int* shared_state_;
  Tallies* tallies_;
};

__global__ void score_bands_kernel(Round round, std::span<ScoredBand> bands, BandScratch memory,
                                   Tallies* tallies) {
  __shared__ int states[band_warps][shared_state_words];
  if (gpu::warp_in_grid() >= memory.warps) return;
  const WarpScratch scratch(memory, states[gpu::warp_in_block()], tallies);
  Count cells = 0;
  for (std::size_t index = 0; (index = scratch.next_band()) < bands.size();) {
    const QueryRows query = round.rows(round.segments[bands[index].segment]);
    const Band band = band_of(round, bands[index]);
    if (!scratch.takes(band, 0)) continue;
    BandMatrix matrix(round.settings->scoring, query, band, scratch.state(band));
    std::uint64_t best = 0;  // the score, above the row counted downwards
    for (int row = band.first_row(); row < band.end_row(query.length); ++row) {
      best = std::max(best, static_cast<std::uint64_t>(matrix.fill_row(row)) << 32 |
                                ~static_cast<std::uint32_t>(row));
    }
    best = gpu::warp_reduce(best, [](auto first, auto second) { return std::max(first, second); });
    if (lane() != 0) continue;
    bands[index].score = static_cast<int>(best >> 32);
    bands[index].best_row = static_cast<int>(~static_cast<std::uint32_t>(best));
    cells += static_cast<Count>(band.end_row(query.length) - band.first_row()) *
             std::min<std::size_t>(band.width(), band.subject.size());
  }
  count_work(tallies, cells);
}

__global__ void list_ranks_kernel(Round round, std::span<const ScoredBand> bands,
                                  List<Word> ranks) {
  const std::size_t index = gpu::thread_in_grid();
  if (index >= bands.size()) return;
  const ScoredBand& band = bands[index];
  if (band.score >= round.least_scores[band.segment])
    append(ranks, RankWord::of(band.segment, band.score, index).bits);
}

__global__ void list_wave_kernel(Round round, std::span<const Word> ranks,
                                 std::span<const ScoredBand> bands, Wave wave, List<Word> chosen) {
  const std::size_t index = gpu::thread_in_grid();
  if (index >= ranks.size()) return;
  const RankWord rank{ranks[index]};
  const auto limit = static_cast<std::size_t>(round.settings->max_targets);
  const bool is_among_best = limit == 0 || round.segments[rank.segment()].by_range ||
                             index < limit ||
                             RankWord{ranks[index - limit]}.segment() != rank.segment();
  if (is_among_best != (wave == Wave::best)) {
    if (!is_among_best) atomicAdd(&chosen.tallies->held_back, Count{1});
  } else if (bands[rank.band()].score >= round.least_scores[rank.segment()]) {
    append(chosen, rank.bits);
  }
}

/// An Alignment for Traceback to fill, with its gaps in scratch words.
struct Path {
  struct Gaps {
    constexpr void clear() { count = 0; }
    constexpr void push_back(Gap gap) { first[count++] = gap; }
    constexpr Gap& back() const { return first[count - 1]; }

    Gap* first;
    std::uint32_t count = 0;
  };

  Gaps gaps;
  int score = 0;
  int query_begin = 0;
  int query_end = 0;
  int subject_begin = 0;
  int subject_end = 0;
};

__device__ int rough_root(int value) { return 1 << (33 - __clz(value)) / 2; }

/// The rows up to the best, in strips. The last is kept as it is filled, and an earlier one is
/// filled again from its checkpoint when the path enters it.
struct Strips {
  __device__ Strips(const Band& band, int best_row)
      : first_row(band.first_row()),
        rows(best_row + 1 - first_row),
        width(band.width()),
        state_words(BandMatrix::state_words(band)),
        rows_a_strip(std::min(rows, std::max(strip_words / width, rough_root(rows)))),
        count((rows + rows_a_strip - 1) / rows_a_strip) {}

  __device__ std::int64_t checkpoints_at() const {
    return std::int64_t{width} * (rows_a_strip + 1);
  }
  __device__ std::int64_t gaps_at() const { return checkpoints_at() + state_words * (count - 1); }
  /// A row may have a gap in each sequence.
  __device__ std::int64_t words() const { return gaps_at() + 2 * rows * sizeof(Gap) / sizeof(int); }

  int first_row;
  int rows;
  int width;
  std::int64_t state_words;
  int rows_a_strip;  // about the square root of the rows, or more
  int count;
};

__device__ void warp_copy(const int* from, int* to, std::int64_t words) {
  for (std::int64_t word = lane(); word < words; word += warp_size) to[word] = from[word];
  __syncwarp();
}

/// The first lane follows the path, and returns it.
__device__ Path trace(const Scoring& scoring, const QueryRows& query, const Band& band, int score,
                      const Strips& strips, int* state, int* words) {
  BandMatrix matrix(scoring, query, band, state);
  int* const checkpoints = words + strips.checkpoints_at();
  for (int strip = 0; strip + 1 < strips.count; ++strip) {
    warp_copy(state, checkpoints + strip * strips.state_words, strips.state_words);
    for (int row = 0; row < strips.rows_a_strip; ++row)
      matrix.fill_row(strips.first_row + strip * strips.rows_a_strip + row);
  }
  Path path{{reinterpret_cast<Gap*>(words + strips.gaps_at())}};
  Traceback<Path> traceback(score, strips.first_row + strips.rows - 1, path);
  for (int strip = strips.count - 1; __shfl_sync(all_lanes, int{traceback.active()}, 0); --strip) {
    if (strip + 1 < strips.count)
      warp_copy(checkpoints + strip * strips.state_words, state, strips.state_words);
    const int first = strips.first_row + strip * strips.rows_a_strip;
    const int end = std::min(first + strips.rows_a_strip, strips.first_row + strips.rows);
    for (int row = first - 1; row < end; ++row) {
      if (row >= first) matrix.fill_row(row);
      matrix.copy_row(row, words + std::int64_t{strips.width} * (row - first + 1));
    }
    if (lane() == 0) {
      traceback.follow(StripView<int>{words + strips.width, first, strips.width, 1}, scoring, query,
                       band);
    }
    __syncwarp();
  }
  return path;
}

__global__ void trace_bands_kernel(Round round, std::span<const Word> chosen,
                                   std::span<const ScoredBand> bands, BandScratch memory,
                                   FlatAlignment* alignments, std::span<Gap> gaps,
                                   Tallies* tallies) {
  __shared__ int states[band_warps][shared_state_words];
  if (gpu::warp_in_grid() >= memory.warps) return;
  const WarpScratch scratch(memory, states[gpu::warp_in_block()], tallies);
  for (std::size_t index = 0; (index = scratch.next_band()) < chosen.size(); __syncwarp()) {
    const ScoredBand scored = bands[RankWord{chosen[index]}.band()];
    const Band band = band_of(round, scored);
    const Strips strips(band, scored.best_row);
    if (!scratch.takes(band, strips.words())) continue;
    const Path path =
        trace(round.settings->scoring, round.rows(round.segments[scored.segment]), band,
              scored.score, strips, scratch.state(band), scratch.after_state(band));
    if (lane() != 0) continue;
    const Count first_gap =
        path.gaps.count == 0 ? 0 : atomicAdd(&tallies->gaps, Count{path.gaps.count});
    for (std::uint32_t gap = 0; gap < path.gaps.count && first_gap + gap < gaps.size(); ++gap)
      gaps[first_gap + gap] = path.gaps.first[gap];
    alignments[index] = {scored.segment,   scored.subject,  path.score,
                         path.query_begin, path.query_end,  path.subject_begin,
                         path.subject_end, path.gaps.count, first_gap};
  }
}

gpu::LaunchShape shape_for(const BandScratch& scratch) {
  return gpu::LaunchShape::covering(scratch.warps * warp_size, band_warps * warp_size);
}

}  // namespace

void score_bands(const Round& round, std::span<ScoredBand> bands, const BandScratch& scratch,
                 Tallies* tallies, Stream& stream) {
  stream.launch(score_bands_kernel, shape_for(scratch), round, bands, scratch, tallies);
}

void list_ranks(const Round& round, std::span<const ScoredBand> bands, List<Word> ranks,
                Stream& stream) {
  stream.launch(list_ranks_kernel, gpu::LaunchShape::covering(bands.size()), round, bands, ranks);
}

void list_wave(const Round& round, std::span<const Word> ranks, std::span<const ScoredBand> bands,
               Wave wave, List<Word> chosen, Stream& stream) {
  stream.launch(list_wave_kernel, gpu::LaunchShape::covering(ranks.size()), round, ranks, bands,
                wave, chosen);
}

void trace_bands(const Round& round, std::span<const Word> chosen,
                 std::span<const ScoredBand> bands, const BandScratch& scratch,
                 FlatAlignment* alignments, std::span<Gap> gaps, Tallies* tallies, Stream& stream) {
  stream.launch(trace_bands_kernel, shape_for(scratch), round, chosen, bands, scratch, alignments,
                gaps, tallies);
}

}  // namespace tercet::search::device
