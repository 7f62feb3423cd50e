// Smith-Waterman scores against every subject, two cells to an instruction.
//
// Each half of a lane's registers holds 16 query rows. A warp streams a run of subjects through its
// lanes, each a residue behind the one before, which hands it the scores above its first row. The
// last lane's go through memory to the next strip of rows.

#include "cuda/search/kernels.hpp"
#include "cuda/search/lists.hpp"

namespace tercet::search::device {
namespace {

/// Two 16-bit scores. With `zero_level` standing for 0 neither is ever negative, so sums are plain
/// 32-bit additions, which leave the DPX units to the maxima. A score that outgrows its half wraps
/// to the lowest, long after its pair has been marked.
using Pair = unsigned;
constexpr int zero_level = 256;
constexpr int highest_mark = 30'000;

__device__ constexpr Pair pair_of(int low, int high) { return low + high * 0x10000; }

constexpr int slot_rows = Slot::capacity;
constexpr int exact_warps = 8;
constexpr std::uint32_t positions_a_warp = 4096;

/// The strip's scores against each letter. A warp's 16-byte loads from it have no bank conflicts.
using Profile = uint4[letter_codes][slot_rows / 4][warp_size];

__device__ int slot_score(const Round& round, const Slot& slot, int row, Residue letter) {
  const QueryRows rows = round.rows(round.segments[slot.segment]);
  const Scoring& scoring = round.settings->scoring;
  return slot.first_row + row < rows.length ? rows.score(scoring, slot.first_row + row, letter)
                                            : scoring.score(padding_residue, letter);
}

__device__ void fill_profile(const Round& round, const Slot* slots, Profile& profile) {
  for (int letter = gpu::warp_in_block(); letter < letter_codes; letter += exact_warps) {
    const auto pair = [&](int row) {
      return pair_of(slot_score(round, slots[0], row, static_cast<Residue>(letter)),
                     slot_score(round, slots[1], row, static_cast<Residue>(letter)));
    };
    for (int row = 0; row < slot_rows; row += 4)
      profile[letter][row / 4][lane()] = {pair(row), pair(row + 1), pair(row + 2), pair(row + 3)};
  }
}

/// A lane's rows, at one subject residue.
class Column {
 public:
  __device__ explicit Column(const Scoring& scoring)
      : open_(pair_of(scoring.gap_cost(1), scoring.gap_cost(1))),
        extend_(pair_of(scoring.gap_extend, scoring.gap_extend)),
        packed_extension_((-scoring.gap_extend & 0xffff) * 0x10001U) {
    restart();
  }

  __device__ void restart() {
#pragma unroll
    for (int row = 0; row < slot_rows; ++row) cells_[row] = query_gaps_[row] = zero();
    above_ = best = zero();
    below = {zero(), zero()};
  }

  /// `edge` has the cell above the first row, and the best gap from there into that row.
  __device__ void advance(const uint4 (&scores)[slot_rows / 4][warp_size], uint2 edge) {
    Pair paired[slot_rows];
#pragma unroll
    for (int row = 0; row < slot_rows; row += 4) {
      const uint4 four = scores[row / 4][lane()];
      paired[row] = (row == 0 ? above_ : cells_[row - 1]) + four.x;
      paired[row + 1] = cells_[row] + four.y;
      paired[row + 2] = cells_[row + 1] + four.z;
      paired[row + 3] = cells_[row + 2] + four.w;
    }
    above_ = edge.x;
    Pair subject_gap = edge.y;
#pragma unroll
    for (int row = 0; row < slot_rows; ++row) {
      const Pair cell = cells_[row] = __vimax3_s16x2(paired[row], query_gaps_[row], subject_gap);
      query_gaps_[row] = __vimax3_s16x2(query_gaps_[row] - extend_, cell - open_, zero());
      subject_gap = __viaddmax_s16x2(subject_gap, packed_extension_, cell - open_);
      if (row % 2 == 1) best = __vimax3_s16x2(best, cells_[row - 1], cell);
    }
    below = {cells_[slot_rows - 1], subject_gap};
  }

  __device__ static constexpr Pair zero() { return pair_of(zero_level, zero_level); }

  Pair best;
  uint2 below;

 private:
  Pair open_;
  Pair extend_;
  Pair packed_extension_;  // minus the cost, in each half
  Pair cells_[slot_rows];
  Pair query_gaps_[slot_rows];  // the best into the next residue, or zero
  Pair above_;
};

/// Whole subjects, with the padding after each.
struct SubjectRun {
  __device__ static std::uint32_t start_from(const Subjects& subjects, std::uint32_t position) {
    if (position >= subjects.starts.back()) return subjects.starts.back();
    const std::uint32_t subject = subjects.at(position);
    return subjects.starts[subjects.starts[subject] >= position ? subject : subject + 1];
  }

  std::uint32_t begin;
  std::uint32_t length;
  uint2* edges;
};

__device__ void mark(const Round& round, const Slot& slot, std::uint32_t last_position,
                     unsigned* marks) {
  const std::uint32_t subject = round.subjects.at(last_position);
  atomicOr(marks + slot.segment * words_of_marks(round.subjects.count()) + subject / 32,
           1U << subject % 32);
}

__device__ void sweep(const Round& round, const Slot* slots, const Profile& profile,
                      const SubjectRun& run, bool is_first_strip, unsigned* marks) {
  const auto least = [&](const Slot& slot) {
    return zero_level + std::min(round.least_scores[slot.segment], +highest_mark);
  };
  const Pair least_low = least(slots[0]);
  const Pair least_high = least(slots[1]);
  const Pair continuing =
      (slots[0].first_row > 0 ? 0xffff : 0) | (slots[1].first_row > 0 ? 0xffff0000 : 0);
  const std::uint32_t edges_read = lane() == 0 && !is_first_strip ? run.length : 0;
  const std::uint32_t edges_written = lane() == warp_size - 1 ? run.length : 0;
  Column column(round.settings->scoring);
  // Lanes stray up to 32 residues beyond the run, into its neighbours or the chunk's padding, and
  // keep nothing from there. An offset before the run wraps to beyond it.
  std::uint32_t offset = -1 - lane();
  const Residue* residue = round.subjects.residues.data() + run.begin - lane();
  // Both are loaded a step ahead.
  Residue next_letter = padding_residue;
  uint2 next_edge = column.below;
#pragma unroll 2  // so that the cells of two steps take turns in the registers
  for (std::uint32_t steps = run.length + warp_size; steps > 0; --steps, ++offset) {
    const Residue letter = without_flags(next_letter);
    uint2 edge{__shfl_up_sync(all_lanes, column.below.x, 1),
               __shfl_up_sync(all_lanes, column.below.y, 1)};
    if (lane() == 0) edge = next_edge;
    next_letter = *residue++;
    if (offset + 1 < edges_read) next_edge = run.edges[offset + 1];

    column.advance(profile[letter], {(edge.x & continuing) | (Column::zero() & ~continuing),
                                     (edge.y & continuing) | (Column::zero() & ~continuing)});
    if (letter == padding_residue) {
      if (offset < run.length) {
        if ((column.best & 0xffff) >= least_low) mark(round, slots[0], run.begin + offset, marks);
        if (column.best >> 16 >= least_high) mark(round, slots[1], run.begin + offset, marks);
      }
      column.restart();
    }
    if (offset < edges_written) run.edges[offset] = column.below;
  }
}

__global__ void __launch_bounds__(exact_warps* warp_size, 2)
    mark_exact_pairs_kernel(Round round, std::span<const Slot> slots, std::uint32_t first_position,
                            std::uint32_t end_position, uint2* edges, unsigned* marks) {
  Profile& profile = *gpu::dynamic_shared<Profile>();
  const auto start_of = [&](std::size_t warp) {
    const std::size_t position =
        std::min<std::size_t>(first_position + warp * positions_a_warp, end_position);
    return SubjectRun::start_from(round.subjects, static_cast<std::uint32_t>(position));
  };
  const std::uint32_t begin = start_of(gpu::warp_in_grid());
  const std::uint32_t length = start_of(gpu::warp_in_grid() + 1) - begin;
  const SubjectRun run{begin, length, edges + (begin - first_position)};
  for (std::size_t first = 0; first < slots.size(); first += slots_a_strip) {
    const Slot* own = &slots[first + 2 * lane()];
    __syncthreads();
    fill_profile(round, own, profile);
    __syncthreads();
    if (run.length > 0) sweep(round, own, profile, run, first == 0, marks);
  }
}

__global__ void list_marked_bands_kernel(Round round, std::span<const unsigned> marks,
                                         List<ScoredBand> bands) {
  const std::size_t word = gpu::thread_in_grid();
  if (word >= marks.size()) return;
  const std::size_t words_a_segment = words_of_marks(round.subjects.count());
  for (unsigned bits = marks[word]; bits != 0; bits &= bits - 1) {
    const std::size_t subject = word % words_a_segment * 32 + __ffs(static_cast<int>(bits)) - 1;
    append(bands, {static_cast<std::uint32_t>(word / words_a_segment),
                   static_cast<std::uint32_t>(subject), INT32_MIN, INT32_MAX});
  }
}

}  // namespace

void mark_exact_pairs(const Round& round, std::span<const Slot> slots, std::uint32_t first_position,
                      std::uint32_t end_position, uint2* edges, unsigned* marks, Stream& stream) {
  const std::size_t warps =
      (end_position - first_position + positions_a_warp - 1) / positions_a_warp;
  auto shape = gpu::LaunchShape::covering(warps * warp_size, exact_warps * warp_size);
  shape.shared_bytes = sizeof(Profile);
  stream.launch(mark_exact_pairs_kernel, shape, round, slots, first_position, end_position, edges,
                marks);
}

void list_marked_bands(const Round& round, std::span<const unsigned> marks, List<ScoredBand> bands,
                       Stream& stream) {
  stream.launch(list_marked_bands_kernel, gpu::LaunchShape::covering(marks.size()), round, marks,
                bands);
}

}  // namespace tercet::search::device
