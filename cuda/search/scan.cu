// The flank filter. A warp takes 32 sorted seeds. For each key among them its lanes unpack up to
// 256 entries into registers, four to a word, and score them against each seed with byte permutes.

#include "cuda/search/kernels.hpp"
#include "cuda/search/lists.hpp"
#include "search/seeds/cluster_members.hpp"

namespace tercet::search::device {
namespace {

constexpr int scan_warps = 4;
constexpr unsigned each_byte = 0x01010101;

struct Match {
  std::uint32_t seed;  // of the warp's
  std::uint32_t entry;
};

struct WarpSeeds {
  uint4 rows[flank_count][warp_size];  // a column's raised scores against the 16 groups
  SeedWord seeds[warp_size];
  /// In each byte: what lifts a passing sum to 128.
  unsigned lifts[warp_size];
  /// Few pairs pass, so they wait here until there is one for each lane.
  Match matches[2 * warp_size];
};

/// One column of four entries. A permute chooses among 8 bytes, and gives their sign, which is
/// zero, for a selector of 8 or more. So of a row's two halves, only the one with the group adds
/// anything.
struct ColumnOfFour {
  __device__ static ColumnOfFour of(unsigned groups) {
    groups &= 15 * each_byte;
    const unsigned selectors = __byte_perm(groups | groups >> 4, 0, 0x4420);
    return {selectors, selectors ^ 0x8888};
  }

  /// Multiplying by a `one` that the compiler cannot see moves the sums to the multipliers, which
  /// work beside the units that permute.
  __device__ unsigned added_to(unsigned sums, const uint4& row, unsigned one) const {
    return gpu::permute_or_sign(row.z, row.w, in_upper_half) * one +
           gpu::opaque(gpu::permute_or_sign(row.x, row.y, in_lower_half) * one + sums);
  }

  unsigned in_lower_half;
  unsigned in_upper_half;
};

class WarpScanner {
 public:
  __device__ WarpScanner(const Round& round, const TablePart& table, HitLayout layout,
                         const List<Word>& hits, WarpSeeds& shared)
      : round_(round), table_(table), layout_(layout), hits_(hits), shared_(shared) {}

  __device__ void scan(std::span<const Word> seeds) {
    const SeedWord seed{lane() < std::ssize(seeds) ? seeds[lane()] : ~Word{0}};
    const bool is_in_part = seed.key() >= table_.first_key && seed.key() < table_.end_key;
    const std::uint32_t entries = is_in_part ? table_.bucket(seed.key()).size : 0;
    count_work(hits_.tallies, entries);
    if (entries > 0) load(seed);
    __syncwarp();
    for (unsigned waiting = __ballot_sync(all_lanes, entries > 0); waiting != 0;) {
      const int first = __ffs(static_cast<int>(waiting)) - 1;
      const std::uint32_t key = shared_.seeds[first].key();
      const unsigned alike = __ballot_sync(all_lanes, seed.key() == key);
      scan_bucket(table_.bucket(key), first, first + __popc(alike));
      waiting &= ~alike;
    }
    list_matches(waiting_matches_);
  }

 private:
  __device__ void load(SeedWord seed) {
    const Settings& settings = *round_.settings;
    const Residue* query = round_.residues + seed.position();
#pragma unroll
    for (int column = 0; column < flank_count; ++column) {
      shared_.rows[column][lane()] =
          *reinterpret_cast<const uint4*>(settings.raised_flanks[query[flank_offset(column)]]);
    }
    const int slack = table_.members == nullptr ? 0 : cluster_radius;
    const int least_sum = seed.least_flank_score() - slack + flank_count * settings.flank_bias;
    shared_.lifts[lane()] = (128 - std::max(least_sum, 0)) * each_byte;
    shared_.seeds[lane()] = seed;
  }

  __device__ void scan_bucket(const Bucket& bucket, int first_seed, int end_seed) {
    constexpr std::uint32_t quad = 4 * warp_size;
    std::uint32_t entry = 0;
    for (; entry + quad < bucket.size; entry += 2 * quad)
      scan_entries<2>(bucket, entry, first_seed, end_seed);
    if (entry < bucket.size) scan_entries<1>(bucket, entry, first_seed, end_seed);
  }

  /// Byte b of a lane's word w is entry 32 (4 w + b) + lane, counting from `first_entry`.
  template <int Words>
  __device__ void scan_entries(const Bucket& bucket, std::uint32_t first_entry, int first_seed,
                               int end_seed) {
    ColumnOfFour columns[Words][flank_count];
    unsigned present[Words];
#pragma unroll
    for (int word = 0; word < Words; ++word)
      present[word] = unpack(bucket, first_entry + 4 * warp_size * word + lane(), columns[word]);

    // Each seed shifts a bit into the top of each byte, so eight are scored between ballots.
    for (int group = first_seed; group < end_seed; group += 8) {
      const int end = std::min(group + 8, end_seed);
      unsigned passed[Words] = {};
      for (int seed = group; seed < end; ++seed) score(seed, columns, passed);
      std::uint64_t bits = passed[0] & present[0];
      if constexpr (Words == 2) bits |= std::uint64_t{passed[1] & present[1]} << 32;
      queue_matches(bits, end - 8, first_entry + lane());
    }
  }

  /// Returns ones in the bytes that have an entry.
  __device__ static unsigned unpack(const Bucket& bucket, std::uint32_t first,
                                    ColumnOfFour (&columns)[flank_count]) {
    unsigned present = 0;
    unsigned planes[flank_planes] = {};
#pragma unroll
    for (int byte = 0; byte < 4; ++byte) {
      const std::uint32_t entry = first + byte * warp_size;
      if (entry >= bucket.size) continue;
      present |= 0xffU << 8 * byte;
#pragma unroll
      for (int plane = 0; plane < flank_planes; ++plane)
        planes[plane] |= unsigned{bucket.plane(plane)[entry]} << 8 * byte;
    }
#pragma unroll
    for (int column = 0; column < flank_count; ++column)
      columns[column] = ColumnOfFour::of(planes[column / 2] >> 4 * (column % 2));
    return present;
  }

  template <int Words>
  __device__ void score(int seed, const ColumnOfFour (&columns)[Words][flank_count],
                        unsigned (&passed)[Words]) const {
    const unsigned one = gridDim.y;  // the grid is a line
    unsigned sums[Words] = {};
#pragma unroll
    for (int column = 0; column < flank_count; ++column) {
      const uint4 row = shared_.rows[column][seed];
#pragma unroll
      for (int word = 0; word < Words; ++word)
        sums[word] = columns[word][column].added_to(sums[word], row, one);
    }
#pragma unroll
    for (int word = 0; word < Words; ++word) {
      const unsigned lifted = (sums[word] & 127 * each_byte) + shared_.lifts[seed];
      passed[word] = passed[word] >> 1 | ((lifted | sums[word]) & 128 * each_byte);
    }
  }

  /// Bit 8 e + s is for seed `first_seed` + s and the lane's entry e.
  __device__ void queue_matches(std::uint64_t bits, int first_seed, std::uint32_t first_entry) {
    for (unsigned lanes = 0; (lanes = __ballot_sync(all_lanes, bits != 0)) != 0; bits &= bits - 1) {
      if (bits != 0) {
        const int bit = __ffsll(static_cast<long long>(bits)) - 1;
        shared_.matches[waiting_matches_ + __popc(lanes & ((1U << lane()) - 1))] = {
            static_cast<std::uint32_t>(first_seed + bit % 8), first_entry + bit / 8 * warp_size};
      }
      waiting_matches_ += __popc(lanes);
      if (waiting_matches_ >= warp_size) list_matches(warp_size);
    }
  }

  __device__ void list_matches(int count) {
    __syncwarp();
    waiting_matches_ -= count;
    if (lane() < count) list_hits(shared_.matches[waiting_matches_ + lane()]);
    __syncwarp();
  }

  __device__ void list_hits(Match match) const {
    const SeedWord seed = shared_.seeds[match.seed];
    const Bucket bucket = table_.bucket(seed.key());
    const auto hit = [&](std::uint32_t position) {
      append(hits_, layout_.hit(seed.position(), position));
    };
    if (table_.members == nullptr) return hit(bucket.word(match.entry));
    for_each_passing_member(
        round_.settings->seed_scores, round_.residues + seed.position(), seed.least_flank_score(),
        bucket, match.entry, [&](std::size_t index) { return table_.members[index]; }, hit);
  }

  const Round& round_;
  const TablePart& table_;
  HitLayout layout_;
  const List<Word>& hits_;
  WarpSeeds& shared_;
  int waiting_matches_ = 0;
};

__global__ void __launch_bounds__(scan_warps* warp_size, 4)
    scan_kernel(Round round, TablePart table, std::span<const Word> seeds, HitLayout layout,
                List<Word> hits) {
  __shared__ WarpSeeds shared[scan_warps];
  const std::size_t first = gpu::warp_in_grid() * warp_size;
  if (first >= seeds.size()) return;
  WarpScanner(round, table, layout, hits, shared[gpu::warp_in_block()]).scan(seeds.subspan(first));
}

}  // namespace

void scan_table(const Round& round, const TablePart& table, std::span<const Word> seeds,
                HitLayout layout, List<Word> hits, Stream& stream) {
  stream.launch(scan_kernel, gpu::LaunchShape::covering(seeds.size(), scan_warps * warp_size),
                round, table, seeds, layout, hits);
}

}  // namespace tercet::search::device
