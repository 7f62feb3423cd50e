#include <gmock/gmock.h>

#include "search/cpu/cpu_backend.hpp"
#include "search/fixtures.hpp"
#include "support/errors.hpp"
#include "support/ranks.hpp"

namespace tercet::test {
namespace {

using testing::HasSubstr;

/// Does its work, and calls `at_limit` before it reports the last that it is allowed.
class LimitedBackend final : public Backend {
 public:
  LimitedBackend(std::unique_ptr<Backend> real, int calls, std::function<void()> at_limit)
      : real_(std::move(real)), calls_(calls), at_limit_(std::move(at_limit)) {}

  WorkCounts search(const Work& work) override {
    const WorkCounts counts = real_->search(work);
    if (--calls_ == 0) at_limit_();
    work.poll(1);
    return counts;
  }

 private:
  std::unique_ptr<Backend> real_;
  int calls_;
  std::function<void()> at_limit_;
};

enum class Ending { deadline, crash };

/// One search that is run again and again, until it is complete.
class Attempts {
 public:
  Attempts(SearchOptions search_options, std::size_t reads)
      : options(std::move(search_options)), bench(world(), chunks_of(50'000)) {
    options.aligned_output = bench.folder.path("aligned");
    unbroken = bench.search(bench.reads(1, 4000) + bench.reads(reads), options);
    unbroken_summary = bench.found;
    options.database = bench.database;
    options.queries = {bench.folder.path("queries")};
    options.output = bench.folder.path("resumed.tsv");
    options.aligned_output = bench.folder.path("resumed aligned");
    options.checkpoint.folder = bench.folder.path("saves");
  }

  /// Collective over the world, of which at most `count` ranks search. True once complete.
  bool run(int count, int calls, Ending ending) {
    bool complete = false;
    on_rank_counts({std::min(count, world().size())}, [&](Communicator& ranks) {
      options.deadline = {};
      const auto at_limit = [&] {
        if (ending == Ending::crash) throw RunError("crash");
        options.deadline = Deadline(0);
      };
      const auto make_backend = [&](const auto&... needs) {
        return std::make_unique<LimitedBackend>(make_cpu_backend(needs...), calls, at_limit);
      };
      const std::string error =
          error_of([&] { last = search::search(options, make_backend, ranks); }, ExitCode::failed);
      EXPECT_THAT(error, testing::AnyOf("no error", testing::StartsWith("crash")));
      complete = error == "no error" && !last.stopped;
    });
    return world().any(complete);
  }

  void expect_unbroken_output() const {
    EXPECT_TRUE(read_file(options.output) == unbroken);
    EXPECT_TRUE(read_file(options.aligned_output) == read_file(bench.folder.path("aligned")));
    EXPECT_FALSE(std::filesystem::exists(options.output + ".partial"));
    EXPECT_TRUE(std::filesystem::is_empty(options.checkpoint.folder));
    if (!world().is_root()) return;
    EXPECT_EQ(last.rows, unbroken_summary.rows);
    EXPECT_EQ(last.queries, unbroken_summary.queries);
  }

  SearchOptions options;
  SearchBench bench;
  std::string unbroken;
  SearchSummary unbroken_summary;
  SearchSummary last;
};

TEST(RestartOnRanks, StopsWithinABatchAndResumesOnOtherRanksAndBatchesWithTheSameBytes) {
  for (const int max_hsps : {-1, 0}) {
    SearchOptions options;
    options.max_targets = max_hsps < 0 ? 400 : 3;
    options.header = TableHeader::names;
    options.fields = {"std", "full_sseq"};  // large rows make small batches
    if (max_hsps >= 0) options.max_hsps = max_hsps;
    Attempts attempts(options, 500);
    int attempt = 0;
    for (; attempt < 200; ++attempt) {
      attempts.options.memory_bytes = attempt % 3 == 0 ? 2000 << 20 : 105 << 20;
      attempts.options.checkpoint.interval = attempt % 2 == 0 ? 1000 : 0;
      if (attempts.run(std::array{1, 3, 2, 6, 1}[attempt % 5], 4, Ending::deadline)) break;
    }
    EXPECT_GE(attempt, 2);
    attempts.expect_unbroken_output();
  }
}

TEST(RestartOnRanks, KeepsThePeriodicSavesOfARunThatFails) {
  SearchOptions options;
  options.layout = Layout::sam;
  options.compression = Compression::gzip;
  Attempts attempts(options, 15);
  attempts.options.checkpoint.interval = 0;
  int attempt = 0;
  while (attempt < 200 && !attempts.run(1 + attempt % 3, 6, Ending::crash)) ++attempt;
  EXPECT_GE(attempt, 2);
  attempts.expect_unbroken_output();
  if (world().is_root()) {
    EXPECT_LT(attempts.last.work.seeds, attempts.unbroken_summary.work.seeds / 2);
  }
}

TEST(Restart, RefusesOtherOptionsOrInputAndOutputsThatAreNotFiles) {
  Attempts attempts({}, 50);
  EXPECT_FALSE(attempts.run(1, 2, Ending::deadline));
  const auto error_with = [&](auto change) {
    SearchOptions options = attempts.options;
    options.deadline = {};
    change(options);
    return error_of([&] { search::search(options, make_cpu_backend, alone()); });
  };
  EXPECT_THAT(error_with([](SearchOptions& options) { options.top_percent = 3; }),
              HasSubstr("--top was not given and is now 3"));
  EXPECT_THAT(error_with([](SearchOptions& options) { options.output = "/dev/null"; }),
              HasSubstr("must be a file"));
  EXPECT_THAT(error_with([&](SearchOptions& options) {
                options.queries = {attempts.bench.folder.write("other", attempts.bench.reads(9))};
              }),
              HasSubstr("the query was"));
  EXPECT_THAT(error_with([&](SearchOptions& options) {
                options.database = attempts.bench.folder.path("proteins.faa");
              }),
              HasSubstr("the database's checksum was"));
}

}  // namespace
}  // namespace tercet::test
