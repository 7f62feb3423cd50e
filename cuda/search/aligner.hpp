#pragma once

#include <functional>
#include <vector>

#include "cuda/search/band_finder.hpp"

namespace tercet::search::device {

/// The second part of a round: aligns bands on the card, and gives those that may be reported to
/// the sink, on the host's threads.
class Aligner {
 public:
  Aligner(Stages& stages, int threads) : stages_(stages), threads_(threads) {}

  /// Sends the sink's least scores to the card, and returns their place there.
  const int* send_least_scores(const Work& work);
  void align(RoundWork& round, std::span<ScoredBand> bands);

 private:
  /// Runs a kernel over `bands` bands with ever more scratch for ever fewer warps, until each band
  /// has had enough. Returns the gaps and the work of all launches.
  Tallies run_by_size(const char* stage, std::size_t bands, std::int64_t first_words,
                      const std::function<void(const BandScratch&, Tallies*)>& launch);
  /// Returns whether it held bands back.
  bool trace_wave(const RoundWork& round, std::span<const Word> ranks,
                  std::span<const ScoredBand> bands, Wave wave);
  void trace(const RoundWork& round, std::span<const Word> chosen,
             std::span<const ScoredBand> bands);
  void deliver(const Work& work) const;

  Stages& stages_;
  int threads_;
  DeviceArray<int> least_scores_{stages_.card()};
  DeviceArray<int> scratch_{stages_.card()};
  DeviceArray<Word> ranks_{stages_.card()};
  DeviceArray<Word> chosen_{stages_.card()};
  DeviceArray<FlatAlignment> alignments_{stages_.card()};
  DeviceArray<Gap> gaps_{stages_.card()};
  std::vector<FlatAlignment> host_alignments_;
  std::vector<Gap> host_gaps_;
};

}  // namespace tercet::search::device
