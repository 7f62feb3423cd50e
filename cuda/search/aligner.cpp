#include "cuda/search/aligner.hpp"

#include <bit>

#include "core/parallel_for.hpp"
#include "core/stage_timer.hpp"

namespace tercet::search::device {

const int* Aligner::send_least_scores(const Work& work) {
  std::vector<int> scores(work.segments.size());
  std::ranges::transform(work.segments, scores.begin(), [&](const Segment& segment) {
    return std::max(1, work.sink.least_score(segment));
  });
  return stages_.upload<int>(scores, least_scores_).data();
}

void Aligner::align(RoundWork& round, std::span<ScoredBand> bands) {
  round.counts.bands_aligned = std::ssize(bands);
  if (bands.empty()) return;
  const Tallies scoring =
      run_by_size("GPU gapped", bands.size(), 0, [&](auto scratch, auto tallies) {
        score_bands(round.round, bands, scratch, tallies, stages_.stream);
      });
  round.counts.cells += static_cast<std::int64_t>(scoring.work);

  const auto listed = stages_.list("GPU select", ranks_, [&](List<Word> list) {
    list_ranks(round.round, bands, list, stages_.stream);
  });
  const auto segment_bits = static_cast<int>(std::bit_width(round.work.segments.size() - 1));
  const auto ranks = stages_.sort(ranks_, chosen_, listed.size(), RankWord::score_bit,
                                  RankWord::segment_bit + segment_bits);
  if (!trace_wave(round, ranks, bands, Wave::best)) return;
  round.round.least_scores = send_least_scores(round.work);
  trace_wave(round, ranks, bands, Wave::rest);
}

Tallies Aligner::run_by_size(const char* stage, std::size_t bands, std::int64_t first_words,
                             const std::function<void(const BandScratch&, Tallies*)>& launch) {
  const std::size_t most_warps = std::min<std::size_t>(bands, 48 * stages_.card().multiprocessors);
  const std::size_t room = 2 * stages_.list_bytes() / sizeof(int);
  BandScratch scratch{nullptr, 0, -1, first_words};
  for (Tallies sums{};;) {
    scratch.warps = std::clamp<std::size_t>(room / (scratch.words_a_warp + 1), 1, most_warps);
    scratch.words = stages_.make_room(scratch_, scratch.warps * scratch.words_a_warp).data();
    const Tallies counted = stages_.run(stage, [&](Tallies* tallies) {
      stages_.stream.copy(&sums, tallies, 1);
      launch(scratch, tallies);
    });
    sums = {.listed = 0,
            .gaps = counted.gaps,
            .next_band = 0,
            .largest_need = 0,
            .held_back = 0,
            .work = counted.work};
    if (counted.largest_need == 0) return sums;
    scratch.words_before = scratch.words_a_warp;
    scratch.words_a_warp = std::min<std::int64_t>(
        counted.largest_need, 8 * std::max<std::int64_t>(scratch.words_before, strip_words));
  }
}

bool Aligner::trace_wave(const RoundWork& round, std::span<const Word> ranks,
                         std::span<const ScoredBand> bands, Wave wave) {
  const auto chosen = stages_.list("GPU select", chosen_, [&](List<Word> list) {
    list_wave(round.round, ranks, bands, wave, list, stages_.stream);
  });
  const bool held_back = stages_.tallies().held_back > 0;
  // In pieces, which bound the memory for alignments here and on the host.
  const std::size_t piece =
      std::min<std::size_t>(1 << 19, stages_.list_bytes() / sizeof(FlatAlignment));
  for (std::size_t first = 0; first < chosen.size(); first += piece) {
    trace(round, chosen.subspan(first, std::min(piece, chosen.size() - first)), bands);
    deliver(round.work);
  }
  return held_back;
}

void Aligner::trace(const RoundWork& round, std::span<const Word> chosen,
                    std::span<const ScoredBand> bands) {
  stages_.make_room(alignments_, chosen.size());
  std::size_t gaps = chosen.size();
  do {
    stages_.make_room(gaps_, gaps);
    gaps = run_by_size("GPU traceback", chosen.size(), 2 * strip_words,
                       [&](auto scratch, auto tallies) {
                         trace_bands(round.round, chosen, bands, scratch, alignments_.data(),
                                     gaps_.span(), tallies, stages_.stream);
                       })
               .gaps;
  } while (gaps > gaps_.size());
  host_alignments_.resize(chosen.size());
  host_gaps_.resize(gaps);
  stages_.staging.download<FlatAlignment>(alignments_.data(), host_alignments_, stages_.stream);
  stages_.staging.download<Gap>(gaps_.data(), host_gaps_, stages_.stream);
}

void Aligner::deliver(const Work& work) const {
  constexpr std::size_t task_size = 512;
  const std::size_t tasks = (host_alignments_.size() + task_size - 1) / task_size;
  parallel_for(tasks, threads_, [&](std::size_t task, int) {
    const StageTimer timer("rows from GPU");
    auto flats = std::span(host_alignments_).subspan(task * task_size);
    flats = flats.first(std::min(task_size, flats.size()));
    for (const FlatAlignment& flat : flats) work.chunk.prefetch_title(flat.subject);
    Alignment alignment;
    for (const FlatAlignment& flat : flats) {
      const auto gaps = std::span(host_gaps_).subspan(flat.first_gap, flat.gap_count);
      alignment = {flat.score,         flat.query_begin, flat.query_end,
                   flat.subject_begin, flat.subject_end, std::move(alignment.gaps)};
      alignment.gaps.assign(gaps.rbegin(), gaps.rend());
      work.sink.add(work.segments[flat.segment], work.chunk, flat.subject, alignment);
    }
  });
}

}  // namespace tercet::search::device
