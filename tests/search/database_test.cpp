#include <gmock/gmock.h>

#include "search/fixtures.hpp"
#include "support/errors.hpp"
#include "support/ranks.hpp"

namespace tercet::test {
namespace {

using testing::HasSubstr;

DatabaseOptions indexed_chunks(int threads = 1) {
  DatabaseOptions options;
  options.chunk_size = 30'000;
  options.clustering = Clustering::always;  // small chunks otherwise store no index
  options.threads = threads;
  return options;
}

TEST(Database, HoldsEverySequenceAndTitleInOrder) {
  const SearchBench bench(alone(), indexed_chunks());
  const Database database(bench.database);
  EXPECT_EQ(database.chunks().size(), 5U);
  std::size_t number = 0;
  for (std::size_t index = 0; index < database.chunks().size(); ++index) {
    const Chunk chunk(database, index);
    EXPECT_EQ(chunk.record().first_sequence, number);
    for (std::uint32_t i = 0; i < chunk.sequence_count(); ++i, ++number) {
      EXPECT_EQ(chunk.title(i), "p" + std::to_string(number));
      EXPECT_TRUE(std::ranges::equal(
          chunk.sequence(i), residues_of(bench.generator.protein(number)), {}, without_flags));
      EXPECT_EQ(chunk.subjects().at(chunk.subjects().starts[i] + chunk.length(i) - 1), i);
    }
  }
  EXPECT_EQ(number, SearchBench::proteins);
}

TEST(DatabaseOnRanks, HasTheSameBytesOnAnyRanksAndThreads) {
  const std::string expected = read_file(SearchBench(alone(), indexed_chunks()).database);
  on_each_rank_count([&](Communicator& ranks) {
    EXPECT_TRUE(read_file(SearchBench(ranks, indexed_chunks(2)).database) == expected);
  });
}

/// If this fails, the format or the seeds have changed: raise format::version, and keep reading 1.
TEST(Database, VersionOneHasNotChanged) {
  const std::string fasta =
      ">first "
      "protein\nMKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVVHSLAKWKRQTLGQ"
      "HDFSAGEGLYTHMKALRPDEDRLSPLHSVYVDQWDWERVMGDGERQFSTLKSTVEAIWAGIKATEAAVSEEFGLAPFLPDQIHFVHSQELLS"
      "RYPDLDAKGRERAIAKDLGAVFLVGIGGKLSDGHRHDVRAPDYDDWCNM\n"
      ">second\nMKTAYIAKQRQISFVKSHFSRQLEDRLGLIEVQAPILSRVGQQQQQQQQQQQQQQQQXBU\n";
  EXPECT_EQ(Database(SearchBench(alone(), fasta, indexed_chunks()).database).fingerprint(),
            13143731611844952668U);
}

TEST(Database, WithoutAnIndexIsSmallAndGivesTheSameHits) {
  DatabaseOptions options = indexed_chunks();
  SearchBench indexed(alone(), options);
  options.with_index = false;
  SearchBench plain(alone(), options);
  EXPECT_LT(plain.made.bytes, 1.2 * plain.made.residues);
  const std::string hits = indexed.search(indexed.reads(200));
  EXPECT_GT(indexed.found.rows, 500);
  EXPECT_TRUE(plain.search(plain.reads(200)) == hits);
}

TEST(Database, DamageAnywhereIsRefusedOrHarmless) {
  DatabaseOptions options = indexed_chunks();
  options.chunk_size = 70'000;
  SearchBench bench(alone(), options);
  const std::string reads = bench.reads(300);
  const std::string hits = bench.search(reads);
  const std::string intact = read_file(bench.database);
  Random random(9);
  int refused = 0;
  for (int trial = 0; trial < 24; ++trial) {
    std::string damaged = intact;
    const std::size_t place = trial == 0   ? 20
                              : trial == 1 ? intact.size() - 9
                                           : random.below(intact.size());
    damaged[place] ^= 0x10;
    bench.folder.write("db", damaged);
    const std::string message =
        error_of([&] { EXPECT_TRUE(bench.search(reads) == hits) << place; });
    EXPECT_THAT(message, testing::AnyOf("no error", HasSubstr("db: the database is damaged")));
    refused += message == "no error" ? 0 : 1;
  }
  EXPECT_GE(refused, 20);
}

TEST(Database, ACutNewerOrForeignFileIsRefusedByName) {
  const SearchBench bench(alone());
  std::string bytes = read_file(bench.database);
  const auto error_in = [&](std::string_view content) {
    return error_of([&] { Database(bench.folder.write("other", content)); });
  };
  EXPECT_THAT(error_in(bytes.substr(0, bytes.size() - 1)), HasSubstr("cut short"));
  EXPECT_THAT(error_in(""), HasSubstr("not a tercet database"));
  EXPECT_THAT(error_in(">p\nMKV\n"), HasSubstr("tercet makedb"));
  EXPECT_THAT(error_in("\x6d\x18\xee\x15\xa4\xf8\x4a\x02"), HasSubstr("diamond getseq"));
  bytes[8] = 2;
  EXPECT_THAT(error_in(bytes), HasSubstr("use a newer tercet"));
}

TEST(DatabaseOnRanks, BadInputLeavesTheOldDatabase) {
  on_each_rank_count([](Communicator& ranks) {
    const SearchBench bench(ranks);
    const std::string before = read_file(bench.database);
    DatabaseOptions options = indexed_chunks();
    options.path = bench.database;
    options.inputs = {bench.folder.path("proteins.faa"),
                      bench.folder.write("bad.faa", ">x\nMK?L\n")};
    EXPECT_THAT(error_of([&] { make_database(options, ranks); }), HasSubstr("bad.faa: line 2"));
    options.inputs = {bench.folder.write("bad.faa", ">empty\n")};
    EXPECT_THAT(error_of([&] { make_database(options, ranks); }), HasSubstr("no protein sequence"));
    ranks.barrier();
    EXPECT_TRUE(read_file(bench.database) == before);
    EXPECT_THAT(bench.folder.names(), testing::ElementsAre("bad.faa", "db", "proteins.faa"));
  });
}

}  // namespace
}  // namespace tercet::test
