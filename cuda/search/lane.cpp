#include <cmath>

#include "cuda/host/plugin.hpp"
#include "cuda/search/aligner.hpp"
#include "cuda/search/entry.hpp"

namespace tercet::search::device {
namespace {

std::unique_ptr<Settings> settings_for(const SearchOptions& options, const Scoring& scoring) {
  const Sensitivity& sensitivity = sensitivity_of(options.mode);
  auto settings = std::make_unique<Settings>();
  settings->scoring = scoring;
  settings->seed_scores = seed_scores();
  for (const auto& row : seed_scores().flank)
    settings->flank_bias = std::max(settings->flank_bias, -std::ranges::min(row));
  for (int code = 0; code < residue_codes; ++code) {
    std::ranges::transform(seed_scores().flank[code], settings->raised_flanks[code],
                           [&](int score) { return score + settings->flank_bias; });
  }
  settings->seed_rule = sensitivity.seeds_for(options.molecule);
  settings->extension = sensitivity.extension;
  settings->max_targets = options.max_targets;
  return settings;
}

/// Works in rounds of as many segments as its lists hold.
class Lane final : public Backend {
 public:
  Lane(const gpu::Card& card, std::size_t list_bytes, std::shared_ptr<ResidentChunks> chunks,
       const SearchOptions& options, const Scoring& scoring)
      : stages_(card, list_bytes, options.threads),
        chunks_(std::move(chunks)),
        finder_(options.mode == Mode::exact ? make_exact_finder(stages_)
                                            : make_seeded_finder(stages_)),
        aligner_(stages_, options.threads),
        round_positions_(static_cast<double>(list_bytes) / sizeof(Word)) {
    stages_.stream.copy(settings_for(options, scoring).get(), settings_.data(), 1);
  }

  void prepare(const Chunk& chunk) override { chunks_->load(chunk, stages_); }

  WorkCounts search(const Work& work) override {
    const ResidentChunk& chunk = chunks_->load(work.chunk, stages_);
    const auto total = static_cast<double>(positions_in(work.segments));
    WorkCounts counts;
    for (std::span<const Segment> rest = work.segments; !rest.empty();) {
      work.poll(1 - static_cast<double>(positions_in(rest)) / total);
      const auto most = static_cast<double>(finder_->most_positions(work.chunk));
      const std::span<const Segment> round = first_round(rest, std::min(round_positions_, most));
      try {
        counts += search_round({work.batch, round, work.chunk, work.sink, {}}, chunk);
        rest = rest.subspan(round.size());
      } catch (const RoundTooLong&) {
        round_positions_ = 0;
      }
      round_positions_ = std::max(
          stages_.fullness() < 0.25 ? round_positions_ : 0,
          static_cast<double>(positions_in(round)) * std::min(8.0, 0.8 / stages_.fullness()));
    }
    counts.positions_on_gpus = static_cast<std::int64_t>(positions_in(work.segments));
    return counts;
  }

 private:
  WorkCounts search_round(const Work& work, const ResidentChunk& chunk) {
    stages_.begin_round(work.segments.size() > 1);
    RoundWork round{work, chunk, send_round(work, chunk)};
    const std::span<ScoredBand> bands = finder_->find(round);
    stages_.forbid_splitting();  // the sink must not see an alignment twice
    aligner_.align(round, bands);
    return round.counts;
  }

  /// Seeds read a little before and after the segments.
  Round send_round(const Work& work, const ResidentChunk& chunk) {
    const std::size_t positions = tile_size + positions_in(work.segments);
    const QueryRows first = work.batch.rows(work.segments.front());
    return {
        .settings = settings_.data(),
        .origin = work.segments.front().position - tile_size,
        .residues =
            stages_.upload(std::span(first.residues - tile_size, positions + tile_size), residues_)
                .data(),
        .corrections =
            stages_.upload(std::span(first.corrections - tile_size, positions), corrections_)
                .data(),
        .segments = stages_.upload(work.segments, segments_),
        .segment_of_tile = stages_.make_room(segment_of_tile_, positions / tile_size),
        .least_scores = aligner_.send_least_scores(work),
        .subjects = chunk.subjects()};
  }

  Stages stages_;
  std::shared_ptr<ResidentChunks> chunks_;
  std::unique_ptr<BandFinder> finder_;
  Aligner aligner_;
  double round_positions_;
  DeviceArray<Settings> settings_{stages_.card(), 1};
  DeviceArray<Residue> residues_{stages_.card()};
  DeviceArray<std::int8_t> corrections_{stages_.card()};
  DeviceArray<Segment> segments_{stages_.card()};
  DeviceArray<std::uint32_t> segment_of_tile_{stages_.card()};
};

/// The lanes get up to half of the card's memory, and the chunks the rest.
std::vector<std::unique_ptr<Backend>> make_lanes(const gpu::Card& card,
                                                 const SearchOptions& options,
                                                 const Scoring& scoring, const MemoryPlan& plan) {
  constexpr int lane_count = 2;
  constexpr std::size_t longest_useful_list = 512 << 20;
  static_assert(longest_useful_list / sizeof(Word) / tile_size < RankWord::most_segments);
  const std::uint64_t bytes = gpu::usable_bytes(card);
  const std::size_t list_bytes =
      std::min<std::size_t>(longest_useful_list, bytes / 2 / lane_count / Stages::arrays);
  const auto chunks = std::make_shared<ResidentChunks>(
      bytes - lane_count * Stages::arrays * list_bytes, options.mode != Mode::exact,
      ChunkSender{options.threads, plan.keeps_index()});
  std::vector<std::unique_ptr<Backend>> lanes(lane_count);
  for (auto& lane : lanes)
    lane = std::make_unique<Lane>(card, list_bytes, chunks, options, scoring);
  return lanes;
}

}  // namespace

TERCET_GPU_EXPORT const Entry tercet_gpu_search{make_lanes};

}  // namespace tercet::search::device
