#include <algorithm>
#include <array>
#include <limits>
#include <sstream>

#include "cli/commands.hpp"
#include "core/text.hpp"
#include "parallel/agreement.hpp"
#include "search/cpu/cpu_backend.hpp"
#include "search/query/genetic_code.hpp"
#include "search/results/fields.hpp"
#include "search/search.hpp"

namespace tercet::cli {
namespace {

using search::Mode;
using search::Molecule;

struct ModeFlag {
  const char* name;
  Mode mode;
  const char* help;
  bool given = false;
};

template <Molecule Queries>
class SearchCommand final : public Command {
 public:
  SearchCommand() { search_.molecule = Queries; }

  void declare(Options& options) override {
    options.text("db,d", "DB", search_.database, "a database from tercet makedb");
    options.texts("query,q", "FILE", search_.queries,
                  "FASTA or FASTQ, plain or compressed; may be repeated (default: standard input)");
    options.text("out,o", "FILE", search_.output, "the table of hits (default: standard output)");
    options.real("evalue,e", "E", search_.max_evalue, 0, std::numeric_limits<double>::max(),
                 "the largest e-value to report (default: 0.001)");
    options.integer("max-target-seqs,k", "N", search_.max_targets, 0,
                    std::numeric_limits<int>::max(),
                    "subjects a query, or a range of a long DNA query; 0 for all (default: 25)");
    options.texts("outfmt,f", "6 FIELD...", format_,
                  "the table's columns (default: BLAST's twelve)");
    if (Queries == Molecule::dna) {
      using search::Strand;
      options.integer("query-gencode", "N", search_.genetic_code, 1, 33,
                      "NCBI's number of the genetic code (default: 1)");
      options.choice<Strand>(
          "strand", search_.strand,
          {{"both", Strand::both}, {"plus", Strand::plus}, {"minus", Strand::minus}},
          "the strands to translate (default: both)");
    }
    options.size(
        "memory-limit", "SIZE", memory_limit_,
        "memory a rank, mapped pages included, as 8G (default: the rank's share of the job's)");
    options.group("Modes, other than the default");
    for (ModeFlag& flag : modes_) options.flag(flag.name, flag.given, flag.help);
  }

  void validate(const Options& options) override {
    options.require("db");
    if (search_.queries.empty()) search_.queries = {"-"};
    if (std::ranges::count(modes_, true, &ModeFlag::given) > 1) {
      throw InputError("choose one of --fast, --sensitive, --very-sensitive and --exact");
    }
    for (const ModeFlag& flag : modes_) {
      if (flag.given) search_.mode = flag.mode;
    }
    read_format();
    search::GeneticCode::check_number(search_.genetic_code);
  }

  std::vector<std::string> files() const override {
    std::vector<std::string> paths = search_.queries;
    paths.insert(paths.end(), {search_.database, search_.output});
    return paths;
  }

  void run(Run& run) override {
    search_.threads = run.threads;
    search_.memory_bytes = memory_limit_ > 0 ? memory_limit_ : run.memory_bytes;
    search_.deadline = run.deadline;
    search::SearchSummary found = search::search(search_, search::make_cpu_backend, run.ranks);
    fill_report(run.report, found);
    run.summary = fmt::format("{} hits for {} of {} queries", found.rows, found.queries_with_hits,
                              found.queries);
    if (!found.stopped) return;
    throw AgreedError(Stopped("stopped after {} queries{}", found.queries,
                              search_.output == "-"
                                  ? ""
                                  : fmt::format("; their hits are in {}.partial", search_.output)));
  }

 private:
  /// BLAST takes the format as one quoted word, DIAMOND as several.
  void read_format() {
    std::vector<std::string> words;
    for (const std::string& argument : format_) {
      std::istringstream stream(argument);
      for (std::string word; stream >> word;) words.push_back(word);
    }
    if (words.empty()) return;
    if (words[0] != "6")
      throw InputError("--outfmt {}: only 6, the table, is supported", excerpt(words[0]));
    search_.fields.assign(words.begin() + 1, words.end());
    search::parse_fields(search_.fields);
  }

  void fill_report(Report& report, search::SearchSummary& found) const {
    report.settings.insert(
        {{"mode", std::string(search::sensitivity_of(search_.mode).name)},
         {"evalue", search_.max_evalue},
         {"max_target_seqs", search_.max_targets},
         {"memory_limit_bytes", static_cast<std::int64_t>(search_.memory_bytes)}});
    report.problem = {{"database_residues", found.database_residues},
                      {"database_sequences", found.database_sequences},
                      {"chunks", found.chunks},
                      {"queries", found.queries},
                      {"query_letters", found.query_letters}};
    report.result = {{"hits", found.rows},
                     {"queries_with_hits", found.queries_with_hits},
                     {"batches", found.batches},
                     {"stopped", found.stopped}};
    found.work.for_each([&](const char* name, std::int64_t count) { report.result[name] = count; });
  }

  search::SearchOptions search_;
  std::vector<std::string> format_;
  std::uint64_t memory_limit_ = 0;
  std::array<ModeFlag, 4> modes_{
      {{"fast", Mode::fast, "close homologues"},
       {"sensitive", Mode::sensitive, "distant homologues"},
       {"very-sensitive", Mode::very_sensitive, "nearly all that BLAST finds"},
       {"exact", Mode::exact, "Smith-Waterman against every subject"}}};
};

constexpr std::string_view search_usage = "--db DB --query FILE... [--out FILE] [OPTION...]";

}  // namespace

CommandEntry blastx_command() {
  return {"blastx", "Search DNA reads or contigs, in six frames, against proteins", search_usage,
          "  tercet blastx --db proteins.tdb --query reads.fq.gz --out hits.tsv\n"
          "  mpirun -n 4 tercet blastx --db proteins.tdb --query R1.fq.gz R2.fq.gz --sensitive "
          "--out hits.tsv\n"
          "  tercet blastx --db proteins.tdb --query contigs.fna -k 1 --outfmt 6 qseqid qstart "
          "qend stitle\n",
          make_command<SearchCommand<Molecule::dna>>};
}

CommandEntry blastp_command() {
  return {"blastp", "Search proteins against proteins", search_usage,
          "  tercet blastp --db proteins.tdb --query genes.faa --out hits.tsv\n"
          "  tercet blastp --db proteins.tdb --query few.faa --exact --evalue 10\n",
          make_command<SearchCommand<Molecule::protein>>};
}

}  // namespace tercet::cli
