#include "cuda/host/search_backend.hpp"

#include <filesystem>
#include <future>

#include "core/stage_timer.hpp"
#include "cuda/search/entry.hpp"
#include "search/cpu/cpu_backend.hpp"
#include "search/device_check.hpp"
#include "search/shared_backend.hpp"

namespace tercet::gpu {
namespace {

using search::Mode;

/// Roughly, from the files' sizes. A pipe counts as large.
double thread_seconds_for(const search::SearchOptions& options) {
  const auto bytes_of = [](const std::string& path) {
    std::error_code unknown;
    return static_cast<double>(std::filesystem::file_size(path, unknown));
  };
  double query_bytes = 0;
  for (const std::string& path : options.queries) query_bytes += bytes_of(path);
  // Seconds for a megabyte of DNA against a gigabyte of database, by Mode.
  constexpr std::array seconds{0.06, 0.1, 0.5, 2.0, 4000.0};
  const bool is_dense =
      options.molecule == search::Molecule::protein && options.mode != Mode::exact;
  return seconds[static_cast<int>(options.mode)] * (is_dense ? 8 : 1) * query_bytes / 1e6 *
         bytes_of(options.database) / 1e9;
}

/// Starts and checks the cards on the first chunk that it is given, and then shares the work
/// between those that pass and the CPU.
class CheckedBackend final : public search::Backend {
 public:
  CheckedBackend(const search::device::Entry& entry, std::vector<Card> cards,
                 const search::SearchOptions& options, const search::Scoring& scoring,
                 const search::MemoryPlan& plan)
      : entry_(entry),
        cards_(std::move(cards)),
        options_(options),
        scoring_(scoring),
        plan_(plan) {}

  search::WorkCounts search(const search::Work& work) override {
    if (!backend_) start(work.chunk);
    return backend_->search(work);
  }

  bool uses_devices() const override { return true; }

 private:
  void start(const search::Chunk& chunk) {
    const StageTimer timer("start GPUs");
    std::vector<search::Sharer> lanes = sound_lanes(chunk);
    // A lane's thread, busy with rows, is worth far more than one that searches.
    const int spare_threads = options_.threads - static_cast<int>(lanes.size());
    const std::int64_t positions_a_thread = options_.mode == Mode::exact ? 4 : 4096;
    search::Sharer cpu{spare_threads > 0 ? cpu_backend(spare_threads) : nullptr,
                       positions_a_thread * spare_threads};
    backend_ = lanes.empty() ? std::move(cpu.backend)
                             : make_shared_backend(std::move(cpu), std::move(lanes));
  }

  std::vector<search::Sharer> sound_lanes(const search::Chunk& chunk) const {
    const search::QueryBatch sample = sample_of(chunk, options_.mode, scoring_);
    const search::Findings expected = findings_of(*cpu_backend(options_.threads), sample, chunk);
    std::vector<std::future<std::vector<search::Sharer>>> starting;
    starting.reserve(cards_.size());
    for (const Card& card : cards_) {
      starting.push_back(std::async(std::launch::async, [&] {
        std::vector<search::Sharer> lanes;
        const auto check = [&](const Card&) {
          lanes = lanes_of(card);
          return findings_of(*lanes.front().backend, sample, chunk) == expected;
        };
        if (!passes(check, card)) lanes.clear();
        return lanes;
      }));
    }
    std::vector<search::Sharer> lanes;
    for (auto& of_card : starting) std::ranges::move(of_card.get(), std::back_inserter(lanes));
    return lanes;
  }

  std::vector<search::Sharer> lanes_of(const Card& card) const {
    const std::int64_t positions_a_multiprocessor = options_.mode == Mode::exact ? 16 : 2048;
    const int threads = std::max(1, options_.threads / 2 / static_cast<int>(cards_.size()));
    std::vector<search::Sharer> lanes;
    for (auto& lane : entry_.make_lanes(card, with_threads(threads), scoring_, plan_))
      lanes.push_back({std::move(lane), positions_a_multiprocessor * card.multiprocessors});
    return lanes;
  }

  std::unique_ptr<search::Backend> cpu_backend(int threads) const {
    return make_cpu_backend(with_threads(threads), scoring_, plan_);
  }

  search::SearchOptions with_threads(int threads) const {
    search::SearchOptions options = options_;
    options.threads = threads;
    return options;
  }

  const search::device::Entry& entry_;
  std::vector<Card> cards_;
  const search::SearchOptions& options_;
  const search::Scoring& scoring_;
  const search::MemoryPlan& plan_;
  std::unique_ptr<search::Backend> backend_;
};

}  // namespace

search::BackendFactory search_backends(Gpus& gpus, const search::SearchOptions& options,
                                       Communicator& ranks) {
  constexpr double seconds_that_repay_starting = 2;
  const bool would_gain = ranks.broadcast_value(
      thread_seconds_for(options) / options.threads / ranks.size() > seconds_that_repay_starting);
  // The check needs a chunk, so it comes later.
  std::vector<Card> cards = gpus.claim(
      would_gain, [](const Card&) { return true; }, ranks);
  if (cards.empty()) return search::make_cpu_backend;
  return [&gpus, cards](const auto&... arguments) {
    return std::make_unique<CheckedBackend>(gpus.entry<search::device::Entry>(), cards,
                                            arguments...);
  };
}

}  // namespace tercet::gpu
