#include "search/search.hpp"

#include "core/progress.hpp"
#include "parallel/agreement.hpp"
#include "search/database/chunk_loader.hpp"
#include "search/query/query_stream.hpp"
#include "search/results/writer.hpp"
#include "search/schedule.hpp"

namespace tercet::search {
namespace {

/// Ends a back end's work from inside its polling.
struct Interruption {};

Database open_on_all_ranks(const std::string& path, Communicator& ranks) {
  std::optional<Database> database;
  agreed(ranks, [&] { database.emplace(path); });
  const std::uint64_t first = ranks.broadcast_value(database->fingerprint());
  agreed(ranks, [&] {
    if (database->fingerprint() != first)
      throw InputError("{}: the ranks see different databases under this name", path);
  });
  return std::move(*database);
}

/// Every rank holds each batch, so all plan for the least memory and the most threads.
MemoryPlan plan_for_all_ranks(SearchOptions options, const Database& database,
                              Communicator& ranks) {
  options.memory_bytes = ranks.allreduce_value(options.memory_bytes, Reduction::min);
  options.threads = ranks.allreduce_value(options.threads, Reduction::max);
  std::optional<MemoryPlan> plan;
  agreed(ranks, [&] { plan.emplace(options, database, ranks.size()); });
  return *plan;
}

class Search {
 public:
  Search(const SearchOptions& options, const BackendFactory& make_backend, Communicator& ranks)
      : options_(options),
        ranks_(ranks),
        database_(open_on_all_ranks(options.database, ranks)),
        statistics_(scoring_, database_.residues()),
        plan_(plan_for_all_ranks(options, database_, ranks)),
        writer_(options, ranks) {
    agreed(ranks, [&] {
      if (ranks.is_root()) input_.emplace(options, plan_);
      backend_ = make_backend(options, scoring_, plan_);
    });
  }

  SearchSummary run() {
    while (std::optional<SequenceSet> queries = next_queries()) {
      const QueryBatch batch(std::move(*queries), options_, scoring_, statistics_, ranks_);
      BestHits best(batch, options_, scoring_, statistics_);
      summary_.stopped = !search_batch(batch, best);
      if (summary_.stopped) break;
      write(batch, std::move(best).merge(ranks_));
    }
    writer_.commit(summary_.stopped ? ".partial" : "");
    return totals();
  }

 private:
  std::optional<SequenceSet> next_queries() {
    QueryStream::Batch batch{};
    agreed_on_root(ranks_, [&] { batch = input_->next(); });
    fraction_before_ = std::exchange(fraction_after_, batch.fraction_read);
    if (!ranks_.any(batch.queries.size() > 0)) return std::nullopt;
    return std::move(batch.queries);
  }

  /// False if the deadline passed first.
  bool search_batch(const QueryBatch& batch, BestHits& best) {
    Schedule schedule(batch.segments(), database_.chunks(), ranks_);
    PendingError pending;
    bool interrupted = false;
    try {
      pending.attempt([&] { search_assignments(batch, schedule, best); });
    } catch (const Interruption&) {
      interrupted = true;
    }
    if (interrupted || pending.failed()) schedule.sharing().cancel();
    schedule.sharing().finish();
    pending.agree(ranks_);
    return !ranks_.any(interrupted);
  }

  void search_assignments(const QueryBatch& batch, Schedule& schedule, BestHits& best) {
    double share_done = 0;
    while (const auto assignment = schedule.next()) {
      const auto poll = [&](double part_done) {
        schedule.sharing().poll();
        if (schedule.sharing().cancelled() || options_.deadline.passed()) throw Interruption();
        show_progress((share_done + part_done * assignment->share) * ranks_.size());
      };
      poll(0);
      summary_.work += backend_->search(
          {batch, assignment->segments, chunk_for(*assignment, batch), best, poll});
      share_done += assignment->share;
    }
  }

  const Chunk& chunk_for(const Schedule::Assignment& assignment, const QueryBatch& batch) {
    const bool seeded = options_.mode != Mode::exact;
    Chunk& chunk = chunks_.open(assignment.chunk);
    if (seeded) chunk.ensure_index(options_.threads);
    // A few queries touch too little of a chunk to be worth reading all of it.
    const bool touches_most = !seeded || positions_in(batch.segments()) > seed_shape.key_count / 4;
    if (assignment.next_chunk && plan_.loads_ahead() && touches_most)
      chunks_.load_ahead(*assignment.next_chunk, seeded);
    return chunk;
  }

  void show_progress(double batch_done) {
    if (!progress_.due()) return;
    const double fraction =
        fraction_before_ + std::min(batch_done, 1.0) * (fraction_after_ - fraction_before_);
    progress_.update(fraction_after_ < 0 ? -1 : fraction,
                     fmt::format("{} queries written", summary_.queries));
  }

  void write(const QueryBatch& batch, const Rows& rows) {
    summary_.rows += rows.count;
    summary_.queries_with_hits += rows.queries_with_hits;
    writer_.append(rows);
    summary_.batches += 1;
    summary_.queries += static_cast<std::int64_t>(batch.queries().size());
    summary_.query_letters += std::ssize(batch.queries().letters);
  }

  SearchSummary totals() {
    SearchSummary totals = summary_;
    const auto sum = [&](const char*, std::int64_t& count) {
      count = ranks_.allreduce_value(count, Reduction::sum);
    };
    totals.work.for_each(sum);
    sum("rows", totals.rows);
    sum("queries_with_hits", totals.queries_with_hits);
    totals.database_residues = static_cast<std::int64_t>(database_.residues());
    totals.database_sequences = static_cast<std::int64_t>(database_.sequences());
    totals.chunks = std::ssize(database_.chunks());
    return totals;
  }

  const SearchOptions& options_;
  Communicator& ranks_;
  const Scoring& scoring_ = blosum62();
  Database database_;
  Statistics statistics_;
  MemoryPlan plan_;
  RowWriter writer_;
  std::optional<QueryStream> input_;
  std::unique_ptr<Backend> backend_;
  ChunkLoader chunks_{database_};

  Progress progress_{"search"};
  double fraction_before_ = 0;  // of the input, at the two ends of this batch
  double fraction_after_ = 0;
  SearchSummary summary_;
};

}  // namespace

SearchSummary search(const SearchOptions& options, const BackendFactory& make_backend,
                     Communicator& ranks) {
  return Search(options, make_backend, ranks).run();
}

}  // namespace tercet::search
