#include "cli/commands.hpp"
#include "cli/diamond.hpp"
#include "core/text.hpp"
#include "search/database/format.hpp"
#include "search/database/make_database.hpp"

namespace tercet::cli {
namespace {

/// All but the flags.
class MakingDatabase : public Command {
 public:
  std::vector<std::string> files() const override {
    std::vector<std::string> paths = database_.inputs;
    paths.push_back(database_.path);
    return paths;
  }

  void run(Run& run) override {
    database_.threads = run.threads;
    database_.memory_bytes = run.memory_bytes;
    database_.deadline = run.deadline;
    const search::DatabaseSummary made = search::make_database(database_, run.ranks);

    const auto count = [](std::uint64_t value) { return static_cast<std::int64_t>(value); };
    run.report.settings.insert(
        {{"chunk_size", count(database_.chunk_size)}, {"index", database_.with_index}});
    run.report.problem = {{"sequences", count(made.sequences)}, {"residues", count(made.residues)}};
    run.report.result = {{"chunks", count(made.chunks)},
                         {"clustered_chunks", count(made.clustered_chunks)},
                         {"bytes", count(made.bytes)}};
    run.summary =
        fmt::format("{} sequences, {} residues, {} chunk{}, {}", made.sequences, made.residues,
                    made.chunks, made.chunks == 1 ? "" : "s", format_bytes(made.bytes));
  }

 protected:
  search::DatabaseOptions database_;
};

class MakedbCommand final : public MakingDatabase {
 public:
  void declare(Options& options) override {
    using search::Clustering;
    options.texts("in", "FILE", database_.inputs,
                  "proteins as FASTA, plain or compressed; may be repeated; - is standard input");
    options.text("db,d", "DB", database_.path, "the database file to write");
    options.size("chunk-size", "N", database_.chunk_size, "residues a chunk (default: 128M)");
    options.flag("no-index", no_index_, "store the sequences alone; each search then indexes them");
    options.choice<Clustering>("clustering", database_.clustering,
                               {{"auto", Clustering::where_it_wins},
                                {"on", Clustering::always},
                                {"off", Clustering::never}},
                               "let near-identical seeds share an index entry; hits are the same "
                               "(default: auto, in redundant chunks)");
    options.let_last_value_win();
    diamond_.declare_for_makedb(options);
  }

  void validate(const Options& options) override {
    diamond_.validate(options);
    if (diamond_.stands_in() && database_.inputs.empty()) database_.inputs = {"-"};
    if (!diamond_.stands_in()) options.require("in");
    options.require("db");
    database_.path = diamond_.database_to_write(database_.path);
    database_.with_index = !no_index_;
    if (database_.chunk_size > search::format::largest_chunk_size)
      throw InputError("--chunk-size: the most is 1G");
  }

 private:
  bool no_index_ = false;
  DiamondFlags diamond_;
};

class GhostzDbCommand final : public MakingDatabase {
 public:
  void declare(Options& options) override {
    using search::Clustering;
    options.texts("in,i", "FILE", database_.inputs, "proteins as FASTA");
    options.text("out,o", "DB", database_.path, "the database file to write");
    options.size("chunk-size,l", "N", chunk_size_, "the most residues a chunk (default: 128M)");
    options.choice<Clustering>("clustering,C", database_.clustering,
                               {{"T", Clustering::where_it_wins}, {"F", Clustering::never}},
                               "cluster seeds in redundant chunks (default: T)");
    options.alias('a', "threads");
  }

  void validate(const Options& options) override {
    options.require("in");
    options.require("out");
    // GHOSTZ's usual 1G would take 13 GiB to index.
    database_.chunk_size = std::min(database_.chunk_size, chunk_size_);
  }

 private:
  std::uint64_t chunk_size_ = UINT64_MAX;
};

}  // namespace

CommandEntry makedb_command() {
  return {"makedb", "Make a protein database for blastx and blastp",
          "--in FASTA... --db DB [OPTION...]",
          "  tercet makedb --in proteins.faa.gz --db proteins.tdb\n"
          "  mpirun -n 4 tercet makedb --in genomes/*.faa --db genomes.tdb\n"
          "  tercet makedb --in nr.gz --db nr.tdb --no-index    # a ninth of the size\n",
          make_command<MakedbCommand>};
}

CommandEntry ghostz_db_command() {
  return {"db", "makedb with GHOSTZ-GPU's flags", "-i FASTA -o DB [-l N] [-C T|F] [-a THREADS]",
          "  tercet db -i proteins.faa -o proteins\n", make_command<GhostzDbCommand>};
}

}  // namespace tercet::cli
