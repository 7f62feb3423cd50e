#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/input.hpp"
#include "search/fixtures.hpp"
#include "search/input/sequence_reader.hpp"
#include "support/program.hpp"

namespace tercet::test {
namespace {

using testing::HasSubstr;

class SearchCommands : public testing::Test {
 protected:
  SearchCommands() {
    run_tercet({"generate", "proteins", "--count", "400", "--out", proteins});
    run_tercet({"generate", "reads", "--count", "100", "--proteins", "400", "--out", reads});
    run_tercet({"makedb", "--in", "-", "--db", database}, 0, proteins);
  }

  const ScratchFolder folder;
  const std::string proteins = folder.path("proteins.faa");
  const std::string reads = folder.path("reads 'one'.fna");
  const std::string database = folder.path("db");
};

TEST_F(SearchCommands, TakeOneFileSeveralOrStandardInputAloneOrUnderALauncher) {
  const Outcome once = run_tercet({"blastx", "--db", database, "--query", reads});
  EXPECT_GT(table_of(once.out).size(), 300U);
  EXPECT_THAT(once.err, HasSubstr("of 100 queries"));
  EXPECT_TRUE(run_tercet({"blastx", "-d", database}, 0, reads).out == once.out);
  const std::string packed = folder.write("reads.gz", run_program({"gzip", "-c"}, reads).out);
  const Outcome twice = run_tercet(
      {"blastx", "--db", database, "--query", reads, packed, "--outfmt", "6 std", "--quiet"}, 2);
  EXPECT_TRUE(twice.out == once.out + once.out);
  EXPECT_EQ(twice.err, "");
}

TEST_F(SearchCommands, RefuseBadUsageAndInputWithExitTwoAndNoOutput) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--query", proteins}, "use blastp"},
      {{"--query", reads, folder.path("absent.fq")}, "absent.fq: cannot read"},
      {{"--query", reads, "--fast", "--exact"}, "choose one"},
      {{"--query", reads, "--outfmt", "6", "qseqid", "nonsense"}, "'nonsense'"},
      {{"--query", reads, "--query-gencode", "8"}, "no genetic code 8"},
      {{"--query", reads, "--report", reads}, "overwrite"}};
  for (const auto& [flags, cause] : cases) {
    std::vector<std::string> words{"blastx", "--db", database, "--out", folder.path("hits.tsv")};
    words.insert(words.end(), flags.begin(), flags.end());
    const Outcome outcome = run_tercet(words);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(folder.names().size(), 3U);
  }
  EXPECT_THAT(run_tercet({"blastx", "--db", database, "--query", reads, "--out", database}).err,
              HasSubstr("overwrite"));
  EXPECT_EQ(run_tercet({"blastx", "--db", database, "--query", reads, "--time-limit", "0"}).code,
            3);
}

TEST_F(SearchCommands, StayWithinAMemoryLimitSmallerThanTheDatabase) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer's own memory would count";
#endif
  constexpr std::size_t limit = 140 << 20;
  run_tercet({"generate", "proteins", "--count", "50000", "--out", proteins});
  run_tercet({"generate", "reads", "--count", "40000", "--proteins", "50000", "--out", reads});
  run_tercet({"makedb", "--in", proteins, "--db", database});
  ASSERT_GT(std::filesystem::file_size(database), limit);
  const Outcome limited =
      run_tercet({"blastx", "--db", database, "--query", reads, "--threads", "2", "--memory-limit",
                  "140M", "--report", folder.path("report")});
  const auto report = nlohmann::json::parse(read_file(folder.path("report")));
  EXPECT_LE(report["ranks"][0]["peak_memory_bytes"], limit);
  EXPECT_GT(report["result"]["hits"], 100'000);
  EXPECT_TRUE(limited.out == run_tercet({"blastx", "--db", database, "--query", reads}).out);
  EXPECT_THAT(
      run_tercet({"blastx", "--db", database, "--query", reads, "--memory-limit", "20M"}).err,
      HasSubstr("raise --memory-limit"));
}

TEST(SearchOnPublicData, FindsBlastsBestHitsWithItsCoordinates) {
  const auto data = shared_data("homology");
  if (!data) GTEST_SKIP() << "../shared/data is absent";
  const FileText truth(*data + "/truth/reads2000.blastx.tsv.gz");
  std::map<std::string, std::vector<std::string>> best;
  for (auto& row : table_of(truth.text())) {
    if (std::stod(row[10]) < 1e-10) best.emplace(row[0], std::move(row));
  }
  std::set<std::string> wanted;
  for (const auto& entry : best) wanted.insert(entry.second[1]);
  std::string subjects;
  for (int part = 0; part < 4; ++part) {
    SequenceReader reader({fmt::format("{}/db/part{}.faa.gz", *data, part)}, Molecule::protein);
    for (SequenceSet one; reader.read_into(one); one = {}) {
      if (!wanted.contains(one.titles)) continue;
      subjects += "\n>" + one.titles + '\n';
      for (const Residue residue : one.letters) subjects += letter_of(residue);
    }
  }
  const FileText reads(*data + "/reads.fna.gz");
  SearchOptions options;
  options.mode = Mode::sensitive;
  double found = 0;
  double placed = 0;
  for (const auto& row :
       table_of(SearchBench(alone(), subjects)
                    .search(reads.text().substr(0, reads.text().find('>', 400'000)), options))) {
    const auto blast = best.find(row[0]);
    if (blast == best.end() || blast->second[1] != row[1]) continue;
    found += 1;
    placed += std::equal(&row[3], &row[10], &blast->second[3]) ? 1 : 0;
  }
  EXPECT_GT(found, 0.99 * best.size());
  EXPECT_GT(placed, 0.85 * best.size());
}

}  // namespace
}  // namespace tercet::test
