#include "search/seeds/built_index.hpp"

#include <numeric>

#include "core/stage_timer.hpp"
#include "search/seeds/clustering.hpp"

namespace tercet::search {
namespace {

/// Seeds on their way into the table: first sorted by range of keys, then each range by key. One
/// scatter over all keys would miss the cache and the TLB at every seed.
struct UnsortedSeeds {
  std::span<LooseEntry> entries;
  std::span<std::uint16_t> keys_in_range;
};

/// Consecutive sequences whose seeds one task places.
class SequenceRun {
 public:
  SequenceRun(std::span<const Residue> residues, std::span<const std::uint32_t> starts)
      : residues_(residues), starts_(starts) {}

  void count_seeds() {
    for_each_sequence([&](std::span<const KeyPrefix> keys, const Residue*, std::uint32_t) {
      for (const KeyPrefix key : keys) {
        if (key.valid()) ++cursors[key.key() / keys_a_range];
      }
    });
  }

  void place_seeds(const UnsortedSeeds& seeds) {
    std::vector<std::uint64_t> flanks;
    for_each_sequence(
        [&](std::span<const KeyPrefix> keys, const Residue* sequence, std::uint32_t start) {
          flanks.resize(keys.size());
          for (std::size_t i = 0; i < keys.size(); ++i)
            flanks[i] = seed_shape.flanks_at(sequence + i);
          for (std::uint32_t i = 0; i < keys.size(); ++i) {
            if (!keys[i].valid()) continue;
            const std::uint32_t place = cursors[keys[i].key() / keys_a_range]++;
            __builtin_prefetch(seeds.entries.data() + place + 8, 1);
            seeds.entries[place] = {flanks[i], start + i};
            seeds.keys_in_range[place] = keys[i].key() % keys_a_range;
          }
        });
  }

  std::array<std::uint32_t, key_ranges> cursors{};  // first a count, then the next seed's place

 private:
  template <class Visit>
  void for_each_sequence(Visit visit) const {
    std::vector<Residue> padded;  // so that a seed never reaches into a neighbour
    std::vector<KeyPrefix> keys;
    for (std::size_t sequence = 0; sequence + 1 < starts_.size(); ++sequence) {
      keys.resize(starts_[sequence + 1] - starts_[sequence] - 1);
      padded.assign(keys.size() + 2 * seed_reach, padding_residue);
      Residue* copy = &padded[seed_reach];
      std::copy_n(&residues_[starts_[sequence]], keys.size(), copy);
      for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = seed_shape.key_at(copy + i);
      visit(keys, copy, starts_[sequence]);
    }
  }

  std::span<const Residue> residues_;
  std::span<const std::uint32_t> starts_;
};

std::vector<SequenceRun> split_into_runs(std::span<const Residue> residues,
                                         std::span<const std::uint32_t> starts) {
  constexpr std::size_t residues_a_run = 1 << 20;
  const std::size_t count = residues.size() / residues_a_run + 1;
  std::vector<SequenceRun> runs;
  auto first = starts.begin();
  for (std::size_t run = 1; run <= count; ++run) {
    const auto last = std::lower_bound(first, starts.end() - 1, starts.back() * run / count);
    runs.emplace_back(residues, std::span(first, last + 1));
    first = last;
  }
  return runs;
}

/// Sorts the seeds from `first` to `end` by key, and gives their buckets' `starts`.
void sort_range(const UnsortedSeeds& seeds, std::uint32_t first, std::uint32_t end,
                std::span<std::uint32_t> starts, std::vector<LooseEntry>& copy) {
  std::array<std::uint32_t, keys_a_range> cursors{};
  const auto keys = seeds.keys_in_range.subspan(first, end - first);
  for (const std::uint16_t key : keys) ++cursors[key];
  std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), first);
  std::copy_n(cursors.begin(), starts.size(), starts.begin());
  copy.assign(seeds.entries.begin() + first, seeds.entries.begin() + end);
  for (std::size_t i = 0; i < keys.size(); ++i) seeds.entries[cursors[keys[i]]++] = copy[i];
}

LooseTable sort_seeds_by_key(std::vector<SequenceRun> runs, int threads) {
  parallel_for(runs.size(), threads, [&](std::size_t run, int) { runs[run].count_seeds(); });
  std::vector<std::uint32_t> range_starts{0};
  for (std::uint32_t range = 0, placed = 0; range < key_ranges; ++range) {
    for (SequenceRun& run : runs) placed += std::exchange(run.cursors[range], placed);
    range_starts.push_back(placed);
  }
  LooseTable table;
  table.starts.assign(seed_shape.key_count + 1, range_starts.back());
  table.allocate();
  const PageBuffer keys(range_starts.back() * sizeof(std::uint16_t));
  const UnsortedSeeds seeds{table.entries(), keys.as<std::uint16_t>()};
  parallel_for(runs.size(), threads, [&](std::size_t run, int) { runs[run].place_seeds(seeds); });

  std::vector<std::vector<LooseEntry>> copies(threads);
  parallel_for(key_ranges, threads, [&](std::size_t range, int thread) {
    const auto starts =
        std::span(table.starts).first(end_of_key_range(range)).subspan(range * keys_a_range);
    sort_range(seeds, range_starts[range], range_starts[range + 1], starts, copies[thread]);
  });
  return table;
}

void turn_into_planes(std::span<LooseEntry> bucket, std::vector<LooseEntry>& copy) {
  copy.assign(bucket.begin(), bucket.end());
  auto* out = reinterpret_cast<std::uint8_t*>(bucket.data());
  const std::size_t size = bucket.size();
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint64_t flanks = copy[i].flanks;
    const std::uint32_t word = copy[i].word;
    for (int plane = 0; plane < flank_planes; ++plane)
      out[plane * size + i] = static_cast<std::uint8_t>(flanks >> 8 * plane);
    std::memcpy(out + flank_planes * size + sizeof word * i, &word, sizeof word);
  }
}

void turn_into_planes(LooseTable& table, int threads) {
  if (table.starts.empty()) return;
  parallel_for(key_ranges, threads, [&](std::size_t range, int) {
    std::vector<LooseEntry> copy;
    for (std::uint32_t key = range * keys_a_range; key < end_of_key_range(range); ++key) {
      turn_into_planes(table.bucket(key), copy);
    }
  });
}

SeedTable view_of(const LooseTable& table) {
  if (table.starts.empty()) return {};
  return {table.starts, table.storage.as<const std::uint8_t>().first(
                            table.starts.back() * entry_bytes + table_padding)};
}

}  // namespace

BuiltIndex::BuiltIndex(std::span<const Residue> residues, std::span<const std::uint32_t> starts,
                       Clustering clustering, int threads) {
  const StageTimer timer("index");
  singles_ = sort_seeds_by_key(split_into_runs(residues, starts), threads);
  if (clustering == Clustering::always ||
      (clustering == Clustering::where_it_wins && clustering_wins(singles_))) {
    cluster_seeds(singles_, representatives_, members_, threads);
  }
  turn_into_planes(singles_, threads);
  turn_into_planes(representatives_, threads);
}

SeedIndex BuiltIndex::view() const {
  return {view_of(singles_), view_of(representatives_), members_};
}

}  // namespace tercet::search
