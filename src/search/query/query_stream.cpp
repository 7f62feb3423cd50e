#include "search/query/query_stream.hpp"

#include <algorithm>

#include "core/stage_timer.hpp"
#include "core/text.hpp"

namespace tercet::search {
namespace {

SequenceSet split_off_last(SequenceSet& sequences) {
  const std::size_t last = sequences.size() - 1;
  SequenceSet tail;
  tail.letters.assign(sequences.sequence(last).begin(), sequences.sequence(last).end());
  tail.titles = sequences.title(last);
  tail.finish_sequence();
  sequences.letter_starts.pop_back();
  sequences.title_starts.pop_back();
  sequences.letters.resize(sequences.letter_starts.back());
  sequences.titles.resize(sequences.title_starts.back());
  return tail;
}

}  // namespace

QueryStream::QueryStream(const SearchOptions& options, const MemoryPlan& plan, std::int64_t skipped)
    : plan_(plan),
      reader_(options.queries, options.molecule),
      batch_bytes_(plan.first_batch_bytes()) {
  for (SequenceSet query; skipped > 0 && reader_.read_into(query); --skipped) query.clear();
  read_ahead();
}

void QueryStream::read_ahead() {
  ahead_ = std::async(std::launch::async, [this] { return read_batch(); });
}

QueryStream::Batch QueryStream::next() {
  Batch batch = ahead_.get();
  if (batch.queries.size() > 0) read_ahead();
  return batch;
}

QueryStream::Batch QueryStream::read_batch() {
  const StageTimer timer("read");
  SequenceSet queries = std::exchange(held_back_, {});
  const auto bytes_of_last = [&] {
    return plan_.query_bytes(queries.sequence(queries.size() - 1).size(),
                             queries.title(queries.size() - 1).size());
  };
  std::uint64_t bytes = queries.size() > 0 ? bytes_of_last() : 0;
  while (reader_.read_into(queries)) {
    const std::uint64_t added = bytes_of_last();
    if (added > plan_.batch_bytes()) {
      throw reader_.error(
          fmt::format("this query needs {}, and --memory-limit leaves {} for queries",
                      format_bytes(added), format_bytes(plan_.batch_bytes())));
    }
    bytes += added;
    if (queries.size() > 1 &&
        (bytes > batch_bytes_ || queries.letters.size() > MemoryPlan::most_batch_letters ||
         queries.size() > MemoryPlan::most_batch_queries)) {
      held_back_ = split_off_last(queries);
      break;
    }
  }
  batch_bytes_ = std::min(plan_.batch_bytes(), plan_.batch_bytes_after(batch_bytes_));
  return {std::move(queries), reader_.fraction_read()};
}

}  // namespace tercet::search
