#include <limits>

#include "cli/commands.hpp"
#include "cli/search_flags.hpp"
#include "cuda/host/search_backend.hpp"
#include "parallel/agreement.hpp"

namespace tercet::cli {
namespace {

using search::Molecule;

/// All but the flags.
class Searching : public Command {
 public:
  std::vector<std::string> files() const override {
    std::vector<std::string> paths = search_.queries;
    for (const std::string& path :
         {search_.database, search_.output, search_.aligned_output, search_.unaligned_output}) {
      if (!path.empty()) paths.push_back(path);
    }
    return paths;
  }

  bool can_resume() const override { return true; }

  void run(Run& run) override {
    search_.threads = run.threads;
    search_.memory_bytes = memory_limit_ > 0 ? memory_limit_ : run.memory_bytes;
    search_.deadline = run.deadline;
    search_.checkpoint = run.checkpoint;
    search::SearchSummary found =
        search::search(search_, gpu::search_backends(run.gpus, search_, run.ranks), run.ranks);
    fill_report(run.report, found);
    run.summary = fmt::format("{} hits for {} of {} queries", found.rows, found.queries_with_hits,
                              found.queries);
    if (found.stopped) throw AgreedError(stopped_after(found.queries));
  }

 protected:
  search::SearchOptions search_;
  std::uint64_t memory_limit_ = 0;

 private:
  Stopped stopped_after(std::int64_t queries) const {
    std::string message = fmt::format("stopped after {} queries", queries);
    if (search_.output != "-")
      message += fmt::format("; their hits are in {}.partial", search_.output);
    if (!search_.checkpoint.folder.empty())
      message += "; the work on later ones is saved too, and the same command resumes";
    return Stopped("{}", message);
  }

  void fill_report(Report& report, search::SearchSummary& found) const {
    report.settings.insert(
        {{"mode", std::string(search::sensitivity_of(search_.mode).name)},
         {"matrix", search_.scoring.matrix},
         {"evalue", search_.max_evalue},
         {"max_target_seqs", search_.max_targets},
         {"memory_limit_bytes", static_cast<std::int64_t>(search_.memory_bytes)}});
    report.problem = {{"database_residues", found.database_residues},
                      {"database_sequences", found.database_sequences},
                      {"chunks", found.chunks},
                      {"queries", found.queries},
                      {"query_letters", found.query_letters},
                      {"query_segments", found.segments}};
    report.result = {{"hits", found.rows},       {"queries_with_hits", found.queries_with_hits},
                     {"batches", found.batches}, {"passes", found.passes},
                     {"resumed", found.resumed}, {"stopped", found.stopped}};
    report.result["gpu_work_share"] =
        static_cast<double>(found.work.positions_on_gpus) /
        std::max(1.0, static_cast<double>(found.work.positions_searched));
    found.work.for_each([&](const char* name, std::int64_t count) { report.result[name] = count; });
  }
};

template <Molecule Queries>
class SearchCommand final : public Searching {
 public:
  SearchCommand() { search_.molecule = Queries; }
  void declare(Options& options) override { flags_.declare(options); }
  void validate(const Options& options) override { flags_.validate(options); }

 private:
  SearchFlags flags_{search_, memory_limit_};
};

class GhostzAlnCommand final : public Searching {
 public:
  GhostzAlnCommand() {
    search_.molecule = Molecule::protein;
    search_.mode = search::Mode::sensitive;
    search_.max_evalue = 10;
    search_.max_targets = 10;
    search_.max_hsps = 1;
    search_.limits_each_range = false;
  }

  void declare(Options& options) override {
    constexpr int most = std::numeric_limits<int>::max();
    options.texts("in,i", "FILE", search_.queries, "the queries");
    options.text("db,d", "DB", search_.database, "a database from tercet db or makedb");
    options.text("out,o", "FILE", search_.output, "the table of hits");
    options.choice<Molecule>("query-type,q", search_.molecule,
                             {{"p", Molecule::protein}, {"d", Molecule::dna}},
                             "proteins or DNA (default: p)");
    options.integer("max-target-seqs,b", "N", search_.max_targets, 1, most,
                    "subjects a query (default: 10)");
    options.integer("max-hsps,v", "N", *search_.max_hsps, 1, most,
                    "alignments a subject (default: 1)");
    options.choice<bool>("masking,F", search_.masks_queries, {{"T", true}, {"F", false}},
                         "keep seeds out of the queries' repeats (default: T)");
    options.size("memory-limit", "SIZE", memory_limit_, "memory a rank, as in blastx");
    options.alias('a', "threads");
    options.alias('g', "gpus");
    options.unlisted_group();
    options.value("query-chunk-size,l", "N", "", [](const std::string&) {});
    options.value("database-type,t", "p", "", [](const std::string& type) {
      if (type != "p") throw InputError("the database must be proteins");
    });
  }

  void validate(const Options& options) override {
    for (const char* name : {"in", "db", "out"}) options.require(name);
  }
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

CommandEntry ghostz_aln_command() {
  return {"aln", "A --sensitive search with GHOSTZ-GPU's flags",
          "-i QUERIES -d DB -o FILE [-q p|d] [-b N] [-v N] [-F T|F] [-a THREADS] [-g GPUS]",
          "  tercet aln -i reads.fna -d proteins -o hits.tsv -q d -a 12\n",
          make_command<GhostzAlnCommand>};
}

}  // namespace tercet::cli
