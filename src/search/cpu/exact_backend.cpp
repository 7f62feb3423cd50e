#include <deque>
#include <numeric>

#include "core/parallel_for.hpp"
#include "core/stage_timer.hpp"
#include "search/cpu/cpu_backend.hpp"
#include "search/cpu/extender.hpp"
#include "search/cpu/subject_block.hpp"
#include "search/cpu/ungapped.hpp"

namespace tercet::search {
namespace {

/// Smith-Waterman against every subject: 8-bit scores, then a full matrix for those that may be
/// reported.
class ExactBackend final : public Backend {
 public:
  ExactBackend(const SearchOptions& options, const Scoring& scoring)
      : scoring_(scoring), threads_(options.threads) {
    for (int thread = 0; thread < threads_; ++thread)
      workers_.push_back({{}, BandedAligner(scoring), {}, {}});
  }

  WorkCounts search(const Work& work) override {
    constexpr std::size_t positions_a_task = 4096;
    const std::vector<std::uint32_t> subjects = longest_first(work.chunk);
    const std::vector<std::size_t> starts =
        split_evenly(work.segments, positions_in(work.segments) / positions_a_task + 1);
    const std::size_t blocks =
        (subjects.size() + SubjectBlock::capacity - 1) / SubjectBlock::capacity;
    const std::size_t tasks = blocks * (starts.size() - 1);
    parallel_for(tasks, threads_, [&](std::size_t task, int thread) {
      if (thread == 0) work.poll(static_cast<double>(task) / static_cast<double>(tasks));
      const std::size_t run = task / blocks;
      const auto rest = std::span(subjects).subspan(task % blocks * SubjectBlock::capacity);
      search_block(work, work.segments.first(starts[run + 1]).subspan(starts[run]),
                   rest.first(std::min(rest.size(), SubjectBlock::capacity)), workers_[thread]);
    });
    WorkCounts counts;
    for (Worker& worker : workers_) counts += std::exchange(worker.counts, {});
    return counts;
  }

 private:
  struct alignas(64) Worker {
    SubjectBlock block;
    BandedAligner aligner;
    std::vector<Band> bands;
    WorkCounts counts;
  };

  static std::vector<std::uint32_t> longest_first(const Chunk& chunk) {
    std::vector<std::uint32_t> subjects(chunk.sequence_count());
    std::iota(subjects.begin(), subjects.end(), 0);
    std::ranges::sort(subjects, std::greater(),
                      [&](std::uint32_t subject) { return chunk.length(subject); });
    return subjects;
  }

  void search_block(const Work& work, std::span<const Segment> segments,
                    std::span<const std::uint32_t> numbers, Worker& worker) const {
    const StageTimer timer("exact");
    std::array<std::span<const Residue>, SubjectBlock::capacity> subjects;
    std::int64_t residues = 0;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      subjects[i] = work.chunk.sequence(numbers[i]);
      residues += std::ssize(subjects[i]);
    }
    worker.block.assign(std::span(subjects).first(numbers.size()));
    for (const Segment& segment : segments) {
      std::array<std::uint8_t, SubjectBlock::capacity> scores;
      worker.block.score(scoring_, work.batch.rows(segment), scores);
      worker.counts.cells += residues * segment.length;
      const int least_score = std::min(saturated_score, work.sink.least_score(segment));
      worker.bands.clear();
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        if (scores[i] < least_score) continue;
        worker.bands.push_back({subjects[i], numbers[i], 1 - segment.length,
                                static_cast<int>(subjects[i].size()) - 1});
      }
      align_into_sink(worker.aligner, work, segment, worker.bands, worker.counts);
    }
  }

  const Scoring& scoring_;
  int threads_;
  std::deque<Worker> workers_;
};

}  // namespace

std::unique_ptr<Backend> make_exact_backend(const SearchOptions& options, const Scoring& scoring) {
  return std::make_unique<ExactBackend>(options, scoring);
}

}  // namespace tercet::search
