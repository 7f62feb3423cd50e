#include <gmock/gmock.h>

#include <map>
#include <set>

#include "search/cpu/cpu_backend.hpp"
#include "search/fixtures.hpp"
#include "search/scoring/matrices.hpp"
#include "support/errors.hpp"
#include "support/ranks.hpp"
#include "support/vector_targets.hpp"

namespace tercet::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SearchOptions options_for(Molecule molecule, Mode mode = Mode::standard,
                          std::vector<std::string> fields = {}) {
  SearchOptions options;
  options.molecule = molecule;
  options.mode = mode;
  options.fields = std::move(fields);
  return options;
}

constexpr std::string_view known_protein =
    "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVVHSLAKWKRQ";

TEST(Search, ReportsEveryFieldOfAKnownAlignment) {
  SearchBench bench(alone(), fmt::format(">sp|1 a known\tprotein\nPP{}PP\n", known_protein));
  std::string changed(known_protein);
  changed.erase(60, 2).insert(34, "WW").replace(11, 1, "V");
  const Table hits = table_of(bench.search(
      ">q one\nCC" + changed + "\n",
      options_for(Molecule::protein, Mode::standard,
                  {"std", "qlen", "slen", "nident", "positive", "gaps", "qframe", "qcovhsp",
                   "scovhsp", "qtitle", "stitle", "btop", "cigar", "qseq", "sseq"})));
  ASSERT_EQ(hits.size(), 1U);
  EXPECT_THAT(hits[0], ElementsAre("q", "sp|1", "93.8", "81", "1", "2", "3", "81", "3", "81",
                                   testing::MatchesRegex("[1-9]\\.[0-9]{2}e-[45][0-9]"),
                                   testing::MatchesRegex("14[0-9]\\.[0-9]"), "81", "83", "76", "77",
                                   "4", "0", "97.5", "95.2", "q one", "sp|1 a known protein",
                                   "11VI22W-W-26-A-L17", "34M2I26M2D17M", changed, known_protein));
}

TEST(Search, GivesBlastsCoordinatesInAllSixFrames) {
  SearchBench bench(alone(), fmt::format(">p\n{}\n", known_protein));
  const std::string gene = reverse_translate(std::string(known_protein.substr(10, 40)), 1);
  std::string reads;
  for (const std::string lead : {"TAA", "CTAA", "CCTAA"})
    reads += fmt::format(">r\n{0}{1}TAA\n>r\n{2}\n", lead, gene,
                         reverse_complement(lead + gene + "TAA"));
  SearchOptions options = options_for(Molecule::dna, Mode::standard,
                                      {"qframe", "qstart", "qend", "sstart", "send", "pident"});
  EXPECT_EQ(bench.search(reads, options),
            "1\t4\t123\t11\t50\t100.0\n-1\t123\t4\t11\t50\t100.0\n2\t5\t124\t11\t50\t100.0\n-"
            "2\t123\t4\t11\t50\t100.0\n"
            "3\t6\t125\t11\t50\t100.0\n-3\t123\t4\t11\t50\t100.0\n");
  options.strand = Strand::minus;
  options.fields = {"qstrand", "qseq"};
  EXPECT_EQ(bench.search(reads, options), fmt::format("-\t{0}\n-\t{0}\n-\t{0}\n", gene));
}

TEST(Search, ReadsThroughTgaUnderTheMycoplasmaCode) {
  SearchBench bench(alone(), fmt::format(">p\n{}\n", known_protein));
  const std::string read =
      ">r\n" + reverse_translate(std::string(known_protein.substr(30, 45)), 1) + "TGAAAACGTCAA\n";
  SearchOptions options = options_for(Molecule::dna, Mode::standard, {"btop"});
  EXPECT_EQ(bench.search(read, options), "45*W3\n");
  options.genetic_code = 4;
  EXPECT_EQ(bench.search(read, options), "49\n");
}

TEST(Search, OneGenesHitsDoNotHideTheOthersOnAContig) {
  SearchBench bench(alone());
  std::string contig;
  for (const int protein : {8, 16, 24, 8}) {
    const std::string gene = reverse_translate(bench.generator.protein(protein) + "*", protein);
    contig += protein == 24 ? reverse_complement(gene) : gene;  // the first two share a frame
  }
  SearchOptions options = options_for(Molecule::dna, Mode::standard, {"sseqid", "pident"});
  options.max_targets = 1;
  using Row = std::vector<std::string>;
  EXPECT_THAT(table_of(bench.search(">contig\n" + contig + "\n", options)),
              testing::UnorderedElementsAre(Row{"p8", "100.0"}, Row{"p16", "100.0"},
                                            Row{"p24", "100.0"}, Row{"p8", "100.0"}));
}

TEST(Search, ALimitOfOneGivesTheFirstOfTheUsualHits) {
  SearchBench bench(alone());
  std::map<std::string, std::vector<std::string>> firsts;
  for (const auto& row : table_of(bench.search(bench.reads(300)))) firsts.emplace(row[0], row);
  SearchOptions options;
  options.max_targets = 1;
  const Table hits = table_of(bench.search(bench.reads(300), options));
  EXPECT_EQ(hits.size(), firsts.size());
  for (const auto& row : hits) EXPECT_EQ(row, firsts[row[0]]);
}

TEST(Search, ExactModeGivesSmithWatermanScoresForEverySubjectAndMatrix) {
  const Generator generator;
  SearchBench bench(alone(),
                    fasta_of("p", 70, [&](std::size_t i) { return generator.protein(i); }));
  SearchOptions options = options_for(Molecule::protein, Mode::exact, {"sseqid", "score"});
  options.max_targets = 0;
  options.max_evalue = 1e30;
  const std::string protein = generator.relative(1, 70);
  SequenceSet queries;
  queries.letters = residues_of(protein);
  queries.finish_sequence();
  for (const Matrix& matrix : matrices()) {
    const GapCosts& gaps =
        matrix.gap_costs[matrix.name == "BLOSUM62" ? 0 : matrix.gap_costs.size() - 1];
    options.scoring = {std::string(matrix.name), gaps.open, gaps.extend};
    const Scoring scoring = make_scoring(options.scoring);
    const Table hits = table_of(bench.search(">q\n" + protein + "\n", options));
    const QueryBatch batch(queries, options, scoring, Statistics(scoring, 1), alone());
    ASSERT_EQ(hits.size(), 70U);
    for (const auto& row : hits) {
      const auto subject = residues_of(generator.protein(std::stoi(row[0].substr(1))));
      const QueryRows rows = batch.rows(batch.segments()[0]);
      EXPECT_EQ(std::stoi(row[1]), reference_alignment(rows, subject, -1000, 1000, scoring).score)
          << matrix.name;
    }
  }
}

TEST(Search, EachModeFindsMoreOfWhatExactModeFinds) {
  SearchBench bench(alone());
  const auto pairs_in = [&](Mode mode) {
    SearchOptions options = options_for(Molecule::dna, mode, {"qseqid", "sseqid"});
    options.max_evalue = 1e-8;
    const Table hits = table_of(bench.search(bench.reads(60), options));
    return std::set(hits.begin(), hits.end());
  };
  const auto exact = pairs_in(Mode::exact);
  ASSERT_GT(exact.size(), 200U);
  for (const auto& [mode, share] : {std::pair{Mode::fast, 0.4},
                                    {Mode::standard, 0.65},
                                    {Mode::sensitive, 0.96},
                                    {Mode::very_sensitive, 0.98}}) {
    const auto found = pairs_in(mode);
    EXPECT_TRUE(std::ranges::includes(exact, found));
    EXPECT_GE(found.size(), share * exact.size()) << sensitivity_of(mode).name;
  }
}

TEST(Search, RandomQueriesAndPureRepeatsFindNextToNothing) {
  Random random(11);
  SearchBench bench(alone(), fasta_of("p", 300, [&](std::size_t i) {
                      return Generator().protein(i) + std::string(60, 'Q');
                    }));
  const std::string queries = fasta_of(
      "q", 300, [&](std::size_t) { return random_protein(200, random) + std::string(60, 'Q'); });
  bench.search(queries, options_for(Molecule::protein, Mode::very_sensitive));
  EXPECT_LE(bench.found.queries_with_hits, 3);
}

TEST(Search, ALongTandemRepeatCostsCellsByItsSubjectsLength) {
  SearchBench bench(alone());
  const std::string protein = bench.generator.protein(0);
  std::string repeat;
  while (repeat.size() < 8000) repeat += protein.substr(0, 40);
  const Table hits = table_of(bench.search(">q\n" + repeat + "\n", options_for(Molecule::protein)));
  EXPECT_EQ(hits.at(0).at(1), "p0");
  EXPECT_LT(bench.found.work.cells, bench.found.work.bands_aligned * 4 * 8000 * protein.size());
}

TEST(Search, GivesTheSameBytesOnEveryVectorTarget) {
  SearchBench bench(alone());
  const std::string queries = bench.reads(60) + bench.reads(2, 3000);
  const SearchOptions options = options_for(Molecule::dna, Mode::sensitive, {"std", "btop"});
  const std::string expected = bench.search(queries, options);
  on_each_vector_target([&] { EXPECT_TRUE(bench.search(queries, options) == expected); });
}

TEST(Search, RowsDoNotDependOnBatchesOrOtherQueries) {
  SearchBench bench(alone(), chunks_of(50'000));
  SearchOptions options = options_for(Molecule::dna, Mode::sensitive);
  options.max_targets = 400;
  const std::string expected = bench.search(bench.reads(1500), options);
  EXPECT_EQ(bench.found.batches, 1);
  options.memory_bytes = 100 << 20;
  EXPECT_TRUE(bench.search(bench.reads(1500), options) == expected);
  EXPECT_GT(bench.found.batches, 3);
  EXPECT_THAT(expected, testing::StartsWith(bench.search(bench.reads(7), options)));
}

TEST(Search, ListsThatOverflowAreRedoneInSmallerRounds) {
  const auto copy = [](std::size_t) { return Generator().protein(0); };
  SearchBench bench(alone(), fasta_of("p", 4000, copy));
  SearchOptions options = options_for(Molecule::protein, Mode::standard, {"sseqid", "pident"});
  options.max_targets = 2;
  options.memory_bytes = 120 << 20;
  EXPECT_EQ(bench.search(fasta_of("q", 2, copy), options),
            "p0\t100.0\np1\t100.0\np0\t100.0\np1\t100.0\n");
  EXPECT_GT(bench.found.work.seeds, 2 * std::ssize(copy(0)));
}

TEST(SearchOnRanks, GivesTheSameBytesOnAnyRanksAndThreads) {
  for (const std::uint64_t chunk_size : {20'000, 1'000'000}) {
    SearchBench serial(alone(), chunks_of(chunk_size));
    const std::string reads = serial.reads(300) + ">empty\n>short\nAC\n" + serial.reads(3, 4000);
    SearchOptions blastx;
    SearchOptions blastp = options_for(Molecule::protein, Mode::exact);
    blastx.max_targets = blastp.max_targets = 3;
    const std::string read_hits = serial.search(reads, blastx);
    const std::string protein_hits = serial.search(serial.relatives(2), blastp);
    SearchOptions report;
    report.layout = Layout::pairwise;
    report.max_hsps = 0;
    report.top_percent = 20;
    const std::string report_text = serial.search(reads, report);
    EXPECT_GT(table_of(read_hits).size(), 600U);
    on_each_rank_count([&](Communicator& ranks) {
      SearchBench bench(ranks, chunks_of(chunk_size));
      blastx.threads = blastp.threads = 1 + (ranks.size() + ranks.rank()) % 2;
      EXPECT_TRUE(bench.search(reads, blastx) == read_hits);
      EXPECT_TRUE(bench.search(bench.relatives(2), blastp) == protein_hits);
      EXPECT_EQ(bench.search("", blastx), "");
      EXPECT_TRUE(bench.search(reads, report) == report_text);
    });
  }
}

TEST(SearchOnRanks, BatchesThatOverlapForADeviceGiveTheSameBytes) {
  struct AsDevice final : Backend {
    WorkCounts search(const Work& work) override { return cpu->search(work); }
    bool uses_devices() const override { return true; }
    std::unique_ptr<Backend> cpu;
  };
  const auto as_device = [](const auto&... needs) {
    auto device = std::make_unique<AsDevice>();
    device->cpu = make_cpu_backend(needs...);
    return device;
  };
  on_rank_counts({1, 3}, [&](Communicator& ranks) {
    SearchBench bench(ranks);
    SearchOptions options;
    options.max_targets = 400;
    options.memory_bytes = 100 << 20;
    const std::string expected = bench.search(bench.reads(500), options);
    const SearchSummary plain = bench.found;
    EXPECT_TRUE(bench.search(bench.reads(500), options, as_device) == expected);
    EXPECT_GT(bench.found.batches, std::max<std::int64_t>(3, plain.batches));
    EXPECT_EQ(bench.found.rows, plain.rows);
    EXPECT_THAT(error_of([&] { bench.search(bench.reads(500) + ">bad\n?\n", options, as_device); }),
                HasSubstr("record 501"));
  });
}

TEST(SearchOnRanks, ADamagedChunkOrABadRecordFailsEveryRankAndLeavesNoOutput) {
  on_each_rank_count([](Communicator& ranks) {
    SearchBench bench(ranks, chunks_of(20'000));
    EXPECT_THAT(error_of([&] { bench.search(bench.reads(50) + ">bad\nAC?T\n"); }),
                HasSubstr("record 51 ('bad')"));
    std::string bytes = read_file(bench.database);
    bytes[Database(bench.database).chunks().back().offset] ^= 1;
    bench.folder.write("db", bytes);
    EXPECT_THAT(error_of([&] { bench.search(bench.reads(50)); }), HasSubstr("damaged"));
    ranks.barrier();
    EXPECT_THAT(bench.folder.names(), ElementsAre("db", "proteins.faa", "queries"));
  });
}

TEST(SearchOnRanks, OneRanksDeadlineStopsAllWithAPartialFile) {
  on_each_rank_count([](Communicator& ranks) {
    SearchBench bench(ranks, chunks_of(20'000));
    SearchOptions options;
    if (ranks.rank() == ranks.size() - 1) options.deadline = Deadline(0);
    bench.search(bench.reads(200), options);
    EXPECT_TRUE(bench.found.stopped);
    EXPECT_THAT(bench.folder.names(),
                ElementsAre("db", "hits.tsv.partial", "proteins.faa", "queries"));
  });
}

}  // namespace
}  // namespace tercet::test
