#include "search/seeds/clustering.hpp"

#include <bit>
#include <numeric>

#include "search/seeds/seed_scores.hpp"

namespace tercet::search {
namespace {

/// The first column in which two sets of flanks differ; 0 if none does.
int differing_column(std::uint64_t first, std::uint64_t second) {
  return first == second ? 0 : std::countr_zero(first ^ second) / 4;
}

bool may_represent(std::uint64_t representative, std::uint64_t member, const SeedScores& scores) {
  const int column = differing_column(representative, member);
  return (representative ^ member) >> 4 * column < 16 &&
         scores.flank_distance[flank_in(representative, column)][flank_in(member, column)] <=
             cluster_radius;
}

/// Greedy clusters of one bucket. Flanks that differ in one column agree in their left or right
/// half, so a table of representatives for each half finds them in constant time.
class BucketClusters {
 public:
  /// Returns the number of clusters, counting each single seed as one.
  std::size_t find(std::span<const LooseEntry> bucket) {
    slot_bits_ = std::bit_width(2 * bucket.size() + 1);
    slots_.assign(std::size_t{2} << slot_bits_, none);
    next_member_.assign(bucket.size(), none);
    has_representative_.assign(bucket.size(), false);
    std::size_t clusters = 0;
    for (std::uint32_t entry = 0; entry < bucket.size(); ++entry) {
      const std::uint32_t representative = representative_for(bucket, entry);
      if (representative == entry) {
        ++clusters;
      } else {
        next_member_[entry] = std::exchange(next_member_[representative], entry);
        has_representative_[entry] = true;
      }
    }
    return clusters;
  }

  /// After find(): appends the clusters, and returns how many singles now start the bucket.
  std::uint32_t extract(std::span<LooseEntry> bucket, std::vector<LooseEntry>& representatives,
                        std::vector<ClusterMember>& members) const {
    std::uint32_t singles = 0;
    for (std::uint32_t entry = 0; entry < bucket.size(); ++entry) {
      if (has_representative_[entry]) continue;
      if (next_member_[entry] == none) {
        bucket[singles++] = bucket[entry];
        continue;
      }
      representatives.push_back({bucket[entry].flanks, static_cast<std::uint32_t>(members.size())});
      for (std::uint32_t member = entry; member != none; member = next_member_[member]) {
        const int column = differing_column(bucket[entry].flanks, bucket[member].flanks);
        members.push_back({bucket[member].word, next_member_[member] == none,
                           static_cast<std::uint8_t>(column),
                           static_cast<std::uint8_t>(flank_in(bucket[member].flanks, column))});
      }
    }
    return singles;
  }

 private:
  static constexpr std::uint32_t none = ~0U;

  std::uint32_t& slot(std::uint64_t flanks, int half) {
    const std::uint64_t hash = (flanks >> 24 * half & 0xffffff) * 0x9e3779b97f4a7c15;
    return slots_[(hash >> (64 - slot_bits_)) * 2 + half];
  }

  std::uint32_t representative_for(std::span<const LooseEntry> bucket, std::uint32_t entry) {
    const std::uint64_t flanks = bucket[entry].flanks;
    for (const int half : {0, 1}) {
      const std::uint32_t known = slot(flanks, half);
      if (known != none && may_represent(bucket[known].flanks, flanks, scores_)) return known;
    }
    return slot(flanks, 0) = slot(flanks, 1) = entry;
  }

  const SeedScores& scores_ = seed_scores();
  int slot_bits_ = 0;
  std::vector<std::uint32_t> slots_;
  std::vector<std::uint32_t> next_member_;
  std::vector<bool> has_representative_;
};

/// The clusters of a range of keys; a representative's word counts from this range's members.
struct RangeClusters {
  std::vector<LooseEntry> representatives;
  std::vector<ClusterMember> members;
};

/// Closes the gaps left where each bucket shrank to its count of singles.
void compact(LooseTable& table, std::span<const std::uint32_t> counts) {
  std::uint32_t placed = 0;
  for (std::uint32_t key = 0; key < seed_shape.key_count; ++key) {
    std::memmove(table.entries().data() + placed, table.bucket(key).data(),
                 counts[key] * entry_bytes);
    table.starts[key] = placed;
    placed += counts[key];
  }
  table.starts.back() = placed;
}

void join(std::vector<RangeClusters>& ranges, LooseTable& representatives,
          std::vector<ClusterMember>& members) {
  std::exclusive_scan(representatives.starts.begin(), representatives.starts.end(),
                      representatives.starts.begin(), 0U);
  representatives.allocate();
  members.reserve(
      std::transform_reduce(ranges.begin(), ranges.end(), std::size_t{0}, std::plus(),
                            [](const RangeClusters& range) { return range.members.size(); }));
  LooseEntry* place = representatives.entries().data();
  for (RangeClusters& range : ranges) {
    for (const LooseEntry& entry : range.representatives) {
      *place++ = {entry.flanks, static_cast<std::uint32_t>(entry.word + members.size())};
    }
    members.insert(members.end(), range.members.begin(), range.members.end());
    range = {};
  }
}

}  // namespace

bool clustering_wins(const LooseTable& seeds) {
  constexpr std::uint32_t sampling_step = 61;
  constexpr double most_entries_left = 0.5;  // measured: see docs/search-method.md
  BucketClusters clusters;
  double before = 0;
  double after = 0;
  for (std::uint32_t key = 0; key < seed_shape.key_count; key += sampling_step) {
    before += static_cast<double>(seeds.bucket(key).size());
    after += static_cast<double>(clusters.find(seeds.bucket(key)));
  }
  return after < most_entries_left * before;
}

void cluster_seeds(LooseTable& singles, LooseTable& representatives,
                   std::vector<ClusterMember>& members, int threads) {
  std::vector<RangeClusters> ranges(key_ranges);
  std::vector<std::uint32_t> single_counts(seed_shape.key_count);
  representatives.starts.assign(seed_shape.key_count + 1, 0);
  parallel_for(key_ranges, threads, [&](std::size_t range, int) {
    BucketClusters clusters;
    for (std::uint32_t key = range * keys_a_range; key < end_of_key_range(range); ++key) {
      const std::size_t count = clusters.find(singles.bucket(key));
      single_counts[key] = clusters.extract(singles.bucket(key), ranges[range].representatives,
                                            ranges[range].members);
      representatives.starts[key] = count - single_counts[key];
    }
  });
  compact(singles, single_counts);
  join(ranges, representatives, members);
}

}  // namespace tercet::search
