#include <deque>

#include "core/parallel_for.hpp"
#include "core/stage_timer.hpp"
#include "search/cpu/cpu_backend.hpp"
#include "search/cpu/extender.hpp"
#include "search/cpu/key_finder.hpp"

namespace tercet::search {
namespace {

/// Works in rounds of as many segments as the lists hold. A round sorts its seeds by key, joins
/// them with the index in one pass, and extends the hits segment by segment.
class SeededBackend final : public Backend {
 public:
  SeededBackend(const SearchOptions& options, const Scoring& scoring, const MemoryPlan& plan)
      : sensitivity_(sensitivity_of(options.mode)),
        rule_(sensitivity_.seeds_for(options.molecule)),
        threads_(options.threads),
        keeps_index_(plan.keeps_index()),
        seeds_(plan.list_bytes() / 2, threads_),
        hits_(plan.list_bytes() / 2, threads_) {
    for (int thread = 0; thread < threads_; ++thread)
      workers_.push_back({{}, {sensitivity_, options.max_targets, scoring}, {}});
    const int likely_seeds = rule_.neighbour_worth > 0 ? 16 : 1;
    round_positions_ = static_cast<double>(seeds_.bytes()) / sizeof(Seed) / likely_seeds;
  }

  WorkCounts search(const Work& work) override {
    for (std::span<const Segment> rest = work.segments; !rest.empty();) {
      const std::span<const Segment> round = first_round(rest, round_positions_);
      const auto total = static_cast<double>(positions_in(work.segments));
      done_ = 1 - static_cast<double>(positions_in(rest)) / total;
      stage_share_ = static_cast<double>(positions_in(round)) / total / 3;
      if (!find_hits(work, round)) continue;
      extend_hits(work, round);
      rest = rest.subspan(round.size());
    }
    WorkCounts counts;
    for (Worker& worker : workers_) counts += std::exchange(worker.counts, {});
    return counts;
  }

 private:
  struct alignas(64) Worker {
    BucketScanner scanner;
    Extender extender;
    WorkCounts counts;
    std::vector<KeyedSeed> keyed = std::vector<KeyedSeed>(most_keys_a_position * tile_size);
  };

  /// False if the lists overflowed; the next round is then shorter, or the lists longer.
  bool find_hits(const Work& work, std::span<const Segment> round) {
    hits_.reset(0);
    sort_seeds(work, round);
    if (!seeds_.overflowed()) scan_index(work, round);
    const auto positions = static_cast<double>(positions_in(round));
    if (!seeds_.overflowed() && !hits_.overflowed()) {
      const double fullness = std::max(seeds_.fullness(), hits_.fullness());
      round_positions_ = std::max(fullness < 0.25 ? round_positions_ : 0,
                                  positions * std::min(8.0, 0.85 / fullness));
      return true;
    }
    round_positions_ = positions / 3;
    if (round.size() == 1 && seeds_.overflowed()) seeds_.reserve(2 * seeds_.bytes());
    if (round.size() == 1 && hits_.overflowed()) hits_.reserve(2 * hits_.bytes());
    return false;
  }

  /// As parallel_for, with the main thread polling between its tasks.
  template <class Task>
  void for_each_task(const Work& work, const char* stage, std::size_t count, Task task) {
    parallel_for(count, threads_, [&](std::size_t index, int thread) {
      if (thread == 0)
        work.poll(done_ + stage_share_ * static_cast<double>(index) / static_cast<double>(count));
      if (seeds_.overflowed() || hits_.overflowed()) return;
      const StageTimer timer(stage);
      task(index, thread);
    });
    done_ += stage_share_;
  }

  void sort_seeds(const Work& work, std::span<const Segment> round) {
    constexpr std::size_t positions_a_task = 8192;
    const std::vector<std::size_t> starts =
        split_evenly(round, positions_in(round) / positions_a_task + 1);
    seeds_.reset(key_ranges);
    for_each_task(work, "seed", starts.size() - 1, [&](std::size_t task, int thread) {
      Worker& worker = workers_[thread];
      for (const Segment& segment : round.first(starts[task + 1]).subspan(starts[task])) {
        worker.counts.seeds +=
            add_seeds(work.batch.residues(), segment, worker.keyed, seeds_.writer(thread));
      }
    });
  }

  std::int64_t add_seeds(const Residue* residues, const Segment& segment,
                         std::vector<KeyedSeed>& keyed, Bins<Seed>::Writer& writer) const {
    const SeedRule rule = rule_.for_length(segment.length);
    std::int64_t total = 0;
    for (int first = 0; first < segment.length; first += tile_size) {
      const std::size_t count =
          find_keys(rule, residues + segment.position, first,
                    std::min(segment.length, first + tile_size), keyed.data());
      for (const KeyedSeed& seed : std::span(keyed).first(count)) {
        writer.add(seed.key / keys_a_range,
                   {segment.position + first + seed.offset,
                    static_cast<std::uint16_t>(seed.key % keys_a_range), seed.least_flank_score});
      }
      total += static_cast<std::int64_t>(count);
    }
    return total;
  }

  void assign_bins(std::span<const Segment> round) {
    // Each thread keeps a page open for every bin; those may take a quarter of the list.
    const std::size_t bins =
        std::clamp<std::size_t>(hits_.bytes() / 4 / Bins<SeedHit>::page_bytes / threads_, 1, 1024);
    bin_starts_ = split_evenly(round, std::min(bins, positions_in(round) / tile_size / 8 + 1));
    bin_of_tile_.clear();
    for (std::size_t bin = 0; bin + 1 < bin_starts_.size(); ++bin) {
      bin_of_tile_.resize(positions_in(round.first(bin_starts_[bin + 1])) / tile_size, bin);
    }
    hits_.reset(bin_starts_.size() - 1);
  }

  void scan_index(const Work& work, std::span<const Segment> round) {
    assign_bins(round);
    for_each_task(work, "scan", key_ranges, [&](std::size_t range, int thread) {
      Worker& worker = workers_[thread];
      HitRouter router{hits_.writer(thread), bin_of_tile_.data(),
                       round.front().position / tile_size};
      worker.counts.entries_scanned +=
          worker.scanner.scan(seeds_, range, work.batch.residues(), work.chunk, router);
      worker.counts.seed_hits += router.hits;
      if (!keeps_index_) release_key_range(work.chunk, range);
    });
  }

  void extend_hits(const Work& work, std::span<const Segment> round) {
    for_each_task(work, "extend", bin_starts_.size() - 1, [&](std::size_t bin, int thread) {
      const auto segments = round.first(bin_starts_[bin + 1]).subspan(bin_starts_[bin]);
      workers_[thread].extender.extend(hits_, bin, segments, work, workers_[thread].counts);
    });
  }

  const Sensitivity& sensitivity_;
  SeedRule rule_;
  int threads_;
  bool keeps_index_;
  Bins<Seed> seeds_;    // by range of keys
  Bins<SeedHit> hits_;  // by run of segments
  std::vector<std::size_t> bin_starts_;
  std::vector<std::uint16_t> bin_of_tile_;
  std::deque<Worker> workers_;
  double round_positions_;
  double done_ = 0;  // shares of the work, for progress
  double stage_share_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_seeded_backend(const SearchOptions& options, const Scoring& scoring,
                                             const MemoryPlan& plan) {
  return std::make_unique<SeededBackend>(options, scoring, plan);
}

}  // namespace tercet::search
