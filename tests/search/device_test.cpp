#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cuda/host/search_backend.hpp"
#include "search/fixtures.hpp"
#include "support/gpus.hpp"
#include "support/program.hpp"
#include "support/ranks.hpp"

namespace tercet::test {
namespace {

using testing::HasSubstr;

SearchOptions with(Molecule molecule, Mode mode) {
  SearchOptions options;
  options.molecule = molecule;
  options.mode = mode;
  options.fields = {"std", "score", "btop"};
  return options;
}

DatabaseOptions split_into(std::uint64_t residues) {
  DatabaseOptions options;
  options.chunk_size = residues;
  return options;
}

class SearchConformance : public Conformance {
 protected:
  /// Compares the rows with one CPU thread's, and returns them.
  static std::string check(SearchBench& bench, const std::string& queries,
                           const SearchOptions& options, Communicator& ranks = alone()) {
    SearchOptions one_thread = options;
    one_thread.threads = 1;
    std::string expected = bench.search(queries, one_thread);
    const WorkCounts cpu = bench.found.work;
    EXPECT_FALSE(expected.empty());

    gpu::Gpus cards = gpus();
    EXPECT_EQ(bench.search(queries, options, gpu::search_backends(cards, options, ranks)),
              expected);
    const WorkCounts& work = bench.found.work;
    EXPECT_EQ(work.positions_searched, cpu.positions_searched);
    EXPECT_EQ(work.positions_on_gpus > 0, GetParam() != Processor::cpu);
    return expected;
  }
};

TEST_P(SearchConformance, ReadsAndProteinsInEachSeededMode) {
  SearchBench bench(alone());
  for (const Mode mode : {Mode::fast, Mode::standard, Mode::sensitive, Mode::very_sensitive}) {
    check(bench, bench.reads(30), with(Molecule::dna, mode));
    check(bench, bench.relatives(4), with(Molecule::protein, mode));
  }
}

TEST_P(SearchConformance, ExactModeGivesTheReferenceAlignmentWithEverySubject) {
  const Generator generator;
  SearchBench bench(alone(),
                    fasta_of("p", 40, [&](std::size_t i) { return generator.protein(i); }));
  SearchOptions options = with(Molecule::protein, Mode::exact);
  options.max_evalue = 1e6;
  options.max_targets = 0;
  options.corrects_composition = false;
  options.fields = {"qseqid", "sseqid", "score", "qstart", "send"};
  const auto query = [&](std::size_t i) { return generator.relative(i, 40); };
  const Table rows = table_of(check(bench, fasta_of("q", 5, query), options));
  EXPECT_EQ(rows.size(), 5 * 40);
  for (const auto& row : rows) {
    const auto residues = residues_of(query(std::stoi(row[0].substr(1))));
    const auto subject = residues_of(generator.protein(std::stoi(row[1].substr(1))));
    const std::vector<std::int8_t> none(residues.size());
    const int length = static_cast<int>(residues.size());
    const Alignment best = reference_alignment({residues.data(), none.data(), length}, subject,
                                               1 - length, static_cast<int>(subject.size()) - 1);
    EXPECT_EQ(fmt::format("{} {} {}", row[2], row[3], row[4]),
              fmt::format("{} {} {}", best.score, best.query_begin + 1, best.subject_end));
  }
  options.max_evalue = 1e-3;
  options.max_targets = 2;
  options.corrects_composition = true;
  options.molecule = Molecule::dna;
  check(bench, fasta_of("r", 6, [&](std::size_t i) { return generator.read(i, 40, 150); }),
        options);
}

TEST_P(SearchConformance, LargeFamiliesInLongAndClusteredBuckets) {
  const Generator generator{.seed = 2, .family_size = 400, .divergence = 0.04};
  const auto protein = [&](std::size_t i) { return generator.protein(i).substr(0, 40); };
  DatabaseOptions database;
  SearchOptions options = with(Molecule::protein, Mode::fast);
  for (const Clustering clustering : {Clustering::never, Clustering::always}) {
    database.clustering = clustering;
    SearchBench bench(alone(), fasta_of("p", 400, protein), database);
    options.max_targets = 3;
    EXPECT_EQ(table_of(check(bench, fasta_of("p", 2, protein), options)).size(), 6);
    // The sink now turns down the best, whose place goes to a hit that was held back.
    options.filters.drops_self_hits = true;
    options.max_targets = 1;
    EXPECT_EQ(table_of(check(bench, fasta_of("p", 8, protein), options)).size(), 8);
    options.filters = {};
  }
}

TEST_P(SearchConformance, ContigsWithRepeatedGenes) {
  const Generator generator{.seed = 3, .family_size = 45, .divergence = 0.1};
  const auto protein = [&](std::size_t i) { return generator.protein(i).substr(0, 100); };
  SearchBench bench(alone(), fasta_of("p", 90, protein));
  const std::string genes = protein(0) + protein(70) + protein(1);
  check(bench, ">contig\n" + reverse_translate(genes, 1) + "\n",
        with(Molecule::dna, Mode::standard));
}

TEST_P(SearchConformance, ScoresBeyondSixteenBitsAndBandsBeyondSharedMemory) {
  Random random(4);
  std::string subject = random_protein(2300, random);
  for (char& residue : subject) residue = random.chance(0.9) ? "WC"[random.below(2)] : residue;
  const std::string plain = random_protein(1500, random);
  SearchBench bench(alone(), fmt::format(">rich\n{}\n>plain\n{}\n>w\nW\n", subject, plain));
  SearchOptions options = with(Molecule::protein, Mode::standard);
  const std::string spliced = plain.substr(0, 300) + plain.substr(420, 300) +
                              plain.substr(850, 250) + random_protein(40, random) +
                              plain.substr(1250);
  EXPECT_THAT(check(bench, ">q\n" + spliced + "\n", options), HasSubstr("plain"));
  options.mode = Mode::exact;
  options.scoring.matrix = "PAM250";
  options.corrects_composition = false;
  options.fields = {"score", "sseqid", "btop"};
  EXPECT_GT(std::stoi(check(bench, ">q\n" + subject.erase(900, 30) + "\n", options)), 30'000);
}

TEST_P(SearchConformance, ChunksAndListsLargerThanTheCard) {
  const ScopedVariable small("TERCET_EMULATED_MEMORY", "5000000");
  SearchBench bench(alone(), split_into(100'000));
  check(bench, bench.reads(60), with(Molecule::dna, Mode::sensitive));
  check(bench, bench.relatives(1), with(Molecule::protein, Mode::exact));
}

TERCET_ON_EACH_PROCESSOR(SearchConformance);

using SearchConformanceOnRanks = SearchConformance;

TEST_P(SearchConformanceOnRanks, ThreadsAndSeveralCardsShareTheWork) {
  const ScopedVariable two("TERCET_EMULATED_GPUS", "2");
  on_rank_counts({1, 3}, [](Communicator& ranks) {
    SearchBench bench(ranks, split_into(80'000));
    SearchOptions options = with(Molecule::dna, Mode::fast);
    options.threads = 5;
    check(bench, bench.reads(300), options, ranks);
  });
}

TERCET_ON_EACH_PROCESSOR(SearchConformanceOnRanks);

class SearchOnEmulatedGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_emulation()) GTEST_SKIP() << "not built";
  }

  Outcome blastx(std::vector<std::string> flags) const {
    flags.insert(flags.begin(),
                 {"blastx", "--db", bench.database, "--query", reads, "--report", report});
    return run_tercet(flags);
  }
  nlohmann::json reported() const { return nlohmann::json::parse(read_file(report)); }

  const ScopedVariable plugin{"TERCET_GPU_PLUGIN", emulated_plugin()};
  const SearchBench bench{alone()};
  const std::string reads = bench.folder.write("reads.fna", bench.reads(200));
  const std::string report = bench.folder.path("report.json");
};

TEST_F(SearchOnEmulatedGpu, SmallWorkStaysOnTheCpuAndADemandShowsInTheReportAndTrace) {
  const Outcome on_cpu = blastx({});
  EXPECT_EQ(reported()["settings"]["gpus"], 0);
  EXPECT_EQ(reported()["result"]["gpu_work_share"], 0);
  const Outcome shared =
      blastx({"--gpus", "1", "--threads", "3", "--trace", bench.folder.path("trace")});
  EXPECT_EQ(shared.out, on_cpu.out);
  EXPECT_EQ(reported()["settings"]["gpus"], 1);
  EXPECT_THAT(reported()["result"]["gpu_work_share"].get<double>(),
              testing::AllOf(testing::Gt(0), testing::Lt(1)));
  EXPECT_GT(reported()["ranks"][0]["gpus"]["GPU 0 (emulated)"]["seconds_busy"], 0);
  const std::string trace = nlohmann::json::parse(read_file(bench.folder.path("trace"))).dump();
  EXPECT_THAT(trace, testing::AllOf(HasSubstr("GPU 0 (emulated): search"), HasSubstr("GPU scan")));
}

TEST_F(SearchOnEmulatedGpu, ACardThatComputesWronglyIsLeftOut) {
  const std::string expected = blastx({}).out;
  const ScopedVariable fault("TERCET_EMULATED_FAULT", "corrupt");
  const Outcome outcome = blastx({"--gpus", "1"});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.out, expected);
  EXPECT_THAT(outcome.err, HasSubstr("failed its check and is not used"));
  EXPECT_EQ(reported()["result"]["gpu_work_share"], 0);
}

TEST_F(SearchOnEmulatedGpu, ACardThatFailsLaterEndsTheRunAndLeavesNoOutput) {
  const ScopedVariable fault("TERCET_EMULATED_FAULT", "crash");
  const ScopedVariable after_the_check("TERCET_EMULATED_LAUNCHES", "30");
  const Outcome outcome = blastx({"--gpus", "1", "--out", bench.folder.path("hits")});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, testing::StartsWith("tercet: GPU: unspecified launch failure"));
  EXPECT_FALSE(std::filesystem::exists(bench.folder.path("hits")));
}

}  // namespace
}  // namespace tercet::test
