#include "search/device_check.hpp"

#include <mutex>

#include "core/random.hpp"
#include "parallel/one_rank.hpp"

namespace tercet::search {
namespace {

class RecordingSink final : public AlignmentSink {
 public:
  int least_score(const Segment& segment) const override { return segment.least_score; }

  void add(const Segment& segment, const Chunk&, std::uint32_t subject,
           const Alignment& alignment) override {
    std::vector<std::int64_t> record{segment.position,     subject,
                                     alignment.score,      alignment.query_begin,
                                     alignment.query_end,  alignment.subject_begin,
                                     alignment.subject_end};
    for (const Gap& gap : alignment.gaps)
      record.insert(record.end(), {gap.query_position, gap.length});
    const std::scoped_lock hold(lock_);
    findings.push_back(std::move(record));
  }

  Findings findings;

 private:
  std::mutex lock_;
};

void add_damaged_copy(std::span<const Residue> protein, Random& random, SequenceSet& queries) {
  constexpr std::size_t longest = 150;
  const auto any_residue = [&] { return static_cast<Residue>(random.below(standard_amino_acids)); };
  for (const Residue residue : protein.first(std::min(protein.size(), longest))) {
    if (random.chance(0.02)) queries.letters.push_back(any_residue());
    if (random.chance(0.02)) continue;
    queries.letters.push_back(random.chance(0.15) ? any_residue() : without_flags(residue));
  }
  queries.letters.push_back(any_residue());
  queries.finish_sequence();
}

}  // namespace

Findings findings_of(Backend& backend, const QueryBatch& batch, const Chunk& chunk) {
  RecordingSink sink;
  const WorkCounts counts = backend.search({batch, batch.segments(), chunk, sink, [](double) {}});
  std::ranges::sort(sink.findings);
  sink.findings.push_back({counts.seeds, counts.entries_scanned, counts.seed_hits});
  return std::move(sink.findings);
}

QueryBatch sample_of(const Chunk& chunk, Mode mode, const Scoring& scoring) {
  Random random(1);
  SequenceSet queries;
  // An exact search of one query costs the CPU more than a seeded search of a hundred.
  for (int query = 0; query < (mode == Mode::exact ? 2 : 6); ++query)
    add_damaged_copy(chunk.sequence(random.below(chunk.sequence_count())), random, queries);
  SearchOptions options;
  options.molecule = Molecule::protein;
  return {std::move(queries), options, scoring, Statistics(scoring, chunk.record().residue_count),
          *one_rank()};
}

}  // namespace tercet::search
