#include "search/seeds/built_index.hpp"

#include "core/stage_timer.hpp"
#include "search/seeds/clustering.hpp"

namespace tercet::search {
namespace {

/// Consecutive sequences whose seeds one thread places.
class SequenceRun {
 public:
  SequenceRun(std::span<const Residue> residues, std::span<const std::uint32_t> starts)
      : cursors(seed_shape.key_count), residues_(residues), starts_(starts) {}

  void count_seeds() {
    for_each_seed([&](std::uint32_t key, const Residue*, std::uint32_t) { ++cursors[key]; });
  }

  void place_seeds(std::span<LooseEntry> entries) {
    // A write waits in a ring while its cache line is fetched.
    constexpr std::size_t delay = 16;
    std::pair<LooseEntry*, LooseEntry> ring[delay] = {};
    std::size_t count = 0;
    for_each_seed([&](std::uint32_t key, const Residue* seed, std::uint32_t position) {
      auto& [place, entry] = ring[count++ % delay];
      if (place != nullptr) *place = entry;
      place = &entries[cursors[key]++];
      entry = {seed_shape.flanks_at(seed), position};
      __builtin_prefetch(place, 1);
    });
    for (const auto& [place, entry] : ring) {
      if (place != nullptr) *place = entry;
    }
  }

  std::vector<std::uint32_t> cursors;  // by key: first a count, then the next entry's place

 private:
  template <class Visit>
  void for_each_seed(Visit visit) const {
    std::vector<Residue> padded;  // so that flanks never reach into a neighbour
    for (std::size_t sequence = 0; sequence + 1 < starts_.size(); ++sequence) {
      const std::uint32_t start = starts_[sequence];
      const std::uint32_t length = starts_[sequence + 1] - start - 1;
      padded.assign(length + 2 * seed_overhang, padding_residue);
      std::copy_n(&residues_[start], length, &padded[seed_overhang]);
      for (std::uint32_t i = 0; i < length; ++i) {
        const Residue* seed = &padded[seed_overhang + i];
        const std::uint32_t key = seed_shape.key_at(seed);
        if (key != no_key) visit(key, seed, start + i);
      }
    }
  }

  std::span<const Residue> residues_;
  std::span<const std::uint32_t> starts_;
};

std::vector<SequenceRun> split_into_runs(std::span<const Residue> residues,
                                         std::span<const std::uint32_t> starts, int threads) {
  // Each run has a table of all keys, which a shorter one would not repay.
  const std::size_t count =
      std::clamp<std::size_t>(residues.size() / seed_shape.key_count, 1, threads);
  std::vector<SequenceRun> runs;
  auto first = starts.begin();
  for (std::size_t run = 1; run <= count; ++run) {
    const auto last = std::lower_bound(first, starts.end() - 1, starts.back() * run / count);
    runs.emplace_back(residues, std::span(first, last + 1));
    first = last;
  }
  return runs;
}

LooseTable sort_seeds_by_key(std::vector<SequenceRun> runs, int threads) {
  parallel_for(runs.size(), threads, [&](std::size_t run, int) { runs[run].count_seeds(); });
  LooseTable table;
  std::uint32_t placed = 0;
  for (std::uint32_t key = 0; key < seed_shape.key_count; ++key) {
    table.starts.push_back(placed);
    for (SequenceRun& run : runs) placed += std::exchange(run.cursors[key], placed);
  }
  table.starts.push_back(placed);
  table.allocate();
  parallel_for(runs.size(), threads,
               [&](std::size_t run, int) { runs[run].place_seeds(table.entries()); });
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
  singles_ = sort_seeds_by_key(split_into_runs(residues, starts, threads), threads);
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
