#include "search/restart.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/packing.hpp"
#include "parallel/agreement.hpp"

namespace tercet::search {
namespace {

/// Raise it too whenever the hits of the same options change, or how queries are cut into segments.
constexpr int state_format = 1;
constexpr std::int64_t queries_a_block = 4096;

template <class Value>
std::string text_of_option(const std::optional<Value>& value) {
  return value ? fmt::to_string(*value) : "not given";
}

Identity identity_of(const SearchOptions& options, const Database& database) {
  Identity identity(options.molecule == Molecule::dna ? "blastx" : "blastp", state_format);
  for (const std::string& path : options.queries) identity.add_file("the query", path);
  identity.add("the database's checksum", fmt::format("{:016x}", database.fingerprint()));
  identity.add("the mode", sensitivity_of(options.mode).name);
  identity.add("--evalue", options.max_evalue);
  identity.add("--min-score", text_of_option(options.least_bit_score));
  identity.add("--max-target-seqs", options.max_targets);
  identity.add("--top", text_of_option(options.top_percent));
  identity.add("the limit by range", options.limits_each_range);
  identity.add("--max-hsps", text_of_option(options.max_hsps));
  identity.add("--id", options.filters.identity);
  identity.add("--query-cover", options.filters.query_cover);
  identity.add("--subject-cover", options.filters.subject_cover);
  identity.add("--no-self-hits", options.filters.drops_self_hits);
  identity.add("--query-gencode", options.genetic_code);
  identity.add("--strand", std::array{"both", "plus", "minus"}[static_cast<int>(options.strand)]);
  identity.add("--matrix", options.scoring.matrix);
  identity.add("--gapopen", text_of_option(options.scoring.gap_open));
  identity.add("--gapextend", text_of_option(options.scoring.gap_extend));
  identity.add("--comp-based-stats", options.corrects_composition);
  identity.add("--masking", options.masks_queries);
  identity.add("--dbsize", options.database_size);
  identity.add("--outfmt", std::array{6, 0, 101}[static_cast<int>(options.layout)]);
  for (const std::string& field : options.fields) identity.add("the list of fields", field);
  identity.add("--header", std::array{"0", "simple", "verbose"}[static_cast<int>(options.header)]);
  identity.add("--unal", text_of_option(options.lists_unaligned));
  identity.add("--al", options.aligned_output.empty() ? "not given" : "given");
  identity.add("--un", options.unaligned_output.empty() ? "not given" : "given");
  return identity;
}

/// In order, with those that touch made one, and without those that end by segment `written`.
std::vector<Pass> joined(std::vector<Pass> passes, std::int64_t written) {
  std::ranges::sort(passes, {}, [](const Pass& pass) { return std::pair(pass.chunk, pass.first); });
  std::vector<Pass> runs;
  for (const Pass& pass : passes) {
    if (pass.end <= std::max(written, pass.first)) continue;
    if (!runs.empty() && runs.back().chunk == pass.chunk && runs.back().end == pass.first) {
      runs.back().end = pass.end;
    } else {
      runs.push_back(pass);
    }
  }
  return runs;
}

std::vector<QuerySpan> blocks_of(QuerySpan share) {
  std::vector<QuerySpan> blocks;
  for (std::int64_t first = share.first; first < share.end; first += queries_a_block)
    blocks.push_back(share.overlap({first, first + queries_a_block}));
  return blocks;
}

}  // namespace

Restart::Restart(const SearchOptions& options, const Database& database, Communicator& ranks)
    : ranks_(ranks), checkpoint_(options.checkpoint, identity_of(options, database), ranks) {
  if (!checkpoint_.resumes()) return;
  agreed(ranks, [&] { Unpacker(checkpoint_.state()).get(written_, done_, blocks_); });
}

void Restart::add_written(const Written& batch) {
  written_.queries += batch.queries;
  written_.letters += batch.letters;
  written_.segments += batch.segments;
  written_.queries_with_hits += batch.queries_with_hits;
  written_.rows += batch.rows;
  done_here_.clear();
}

std::vector<Pass> Restart::passes_left(std::int64_t chunks, std::int64_t segments) const {
  const auto in_batch = [&](std::int64_t segment) {
    return std::clamp<std::int64_t>(segment - written_.segments, 0, segments);
  };
  std::vector<Pass> left;
  auto done = done_.begin();
  for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
    std::int64_t first = 0;
    for (; done != done_.end() && done->chunk == chunk; ++done) {
      left.push_back({chunk, first, in_batch(done->first)});
      first = in_batch(done->end);
    }
    left.push_back({chunk, first, segments});
  }
  return joined(std::move(left), 0);
}

void Restart::load_hits(BestHits& best) const {
  const QuerySpan mine = best.share_of(ranks_.rank(), ranks_.size());
  for (const QuerySpan& block : blocks_) {
    const QuerySpan wanted = block.overlap(mine);
    if (!wanted.empty()) best.unpack(checkpoint_.read_block(block.first), wanted);
  }
}

std::int64_t Restart::items_allowed() const {
  if (!checkpoint_.is_on()) return INT64_MAX;
  constexpr double longest_seconds = 5;
  constexpr double shortest_seconds = 0.25;
  constexpr double most_growth = 16;  // a few items say little about the pace of many
  const double interval = checkpoint_.interval();
  // A run that is stopped soon after its start must keep most of its work too.
  const double seconds =
      std::clamp(std::min(0.7 * (interval - since_save_.seconds()), since_start_.seconds() / 2),
                 std::min(shortest_seconds, interval), longest_seconds);
  return 1 + static_cast<std::int64_t>(
                 std::min(seconds * items_a_second_, most_growth * largest_assignment_));
}

void Restart::add_done(const Schedule::Assignment& assignment, double seconds) {
  const Pass& pass = assignment.pass;
  done_here_.push_back({pass.chunk, written_.segments + pass.first, written_.segments + pass.end});
  // One slow assignment may have waited for its chunk to be read.
  items_a_second_ = std::max(items_a_second_ / 2, assignment.items / std::max(seconds, 1e-6));
  largest_assignment_ = std::max(largest_assignment_, assignment.items);
}

void Restart::save(BestHits& best) {
  if (!checkpoint_.is_on()) return;
  best.merge(ranks_);
  save(&best);
}

void Restart::save_between_batches() {
  if (checkpoint_.is_on() && ranks_.any(2 * since_save_.seconds() >= checkpoint_.interval()))
    save(nullptr);
}

void Restart::share_done() {
  for (const auto& part : ranks_.gather(joined(std::exchange(done_here_, {}), written_.segments)))
    done_.insert(done_.end(), part.begin(), part.end());
  done_ = joined(std::move(done_), written_.segments);
  ranks_.broadcast_resizing(done_);
}

/// An earlier run with larger batches may have left hits beyond this one; those are carried over.
void Restart::save(const BestHits* best) {
  share_done();
  const QuerySpan beyond{best != nullptr ? best->queries().end : written_.queries, INT64_MAX};
  std::vector<QuerySpan> blocks;
  for (int rank = 0; rank < ranks_.size() && best != nullptr; ++rank) {
    for (const QuerySpan& block : blocks_of(best->share_of(rank, ranks_.size())))
      blocks.push_back(block);
  }
  std::erase_if(blocks_, [&](const QuerySpan& block) { return block.overlap(beyond).empty(); });
  for (const QuerySpan& block : blocks_) blocks.push_back(block.overlap(beyond));

  checkpoint_.save(Packer(written_, done_, blocks).bytes(), [&](const PutBlock& put) {
    for (std::size_t i = ranks_.rank(); i < blocks_.size(); i += ranks_.size())
      put(blocks_[i].overlap(beyond).first, checkpoint_.read_block(blocks_[i].first));
    if (best == nullptr) return;
    for (const QuerySpan& block : blocks_of(best->share_of(ranks_.rank(), ranks_.size())))
      put(block.first, best->pack(block));
  });
  blocks_ = std::move(blocks);
  since_save_ = {};
}

}  // namespace tercet::search
