#include <limits>

#include "cli/commands.hpp"
#include "core/output.hpp"
#include "parallel/agreement.hpp"
#include "search/alphabet.hpp"
#include "search/generator.hpp"

namespace tercet::cli {
namespace {

enum class Sequences { proteins, relatives, reads };

template <Sequences Kind>
class GenerateSequencesCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.size("count", "N", count_, "how many (default: 10000)");
    if (Kind != Sequences::proteins) {
      options.size("proteins", "N", proteins_,
                   "the --count of the generated database (default: 10000)");
    }
    if (Kind == Sequences::reads)
      options.integer("length", "N", length_, 1, search::longest_dna,
                      "bases a read (default: 150)");
    options.integer("family-size", "N", generator_.family_size, 1, 1'000'000'000,
                    "database proteins with one ancestor (default: 8)");
    options.real("divergence", "SHARE", generator_.divergence, 0, 1,
                 "the most that they differ from it (default: 0.3)");
    options.integer("seed", "N", generator_.seed, 0, std::numeric_limits<std::int64_t>::max(),
                    "queries match the database with their seed (default: 1)");
    options.text("out,o", "FILE", path_, "FASTA (default: standard output)");
  }

  std::vector<std::string> files() const override { return {path_}; }

  void run(Run& run) override {
    agreed_on_root(run.ranks, [&] {
      OutputFile out(path_);
      for (std::uint64_t number = 0; number < count_; ++number) {
        if (run.deadline.passed()) throw Stopped("stopped after {} sequences", number);
        out.write(record(number));
      }
      out.commit();
    });
  }

 private:
  std::string record(std::uint64_t number) const {
    if (Kind == Sequences::proteins) {
      return fmt::format(">protein{} family {}\n{}\n", number, number / generator_.family_size,
                         generator_.protein(number));
    }
    if (Kind == Sequences::relatives)
      return fmt::format(">relative{}\n{}\n", number, generator_.relative(number, proteins_));
    return fmt::format(">read{}\n{}\n", number, generator_.read(number, proteins_, length_));
  }

  search::Generator generator_;
  std::uint64_t count_ = 10'000;
  std::uint64_t proteins_ = 10'000;
  std::size_t length_ = 150;
  std::string path_ = "-";
};

}  // namespace

CommandEntry generate_proteins_command() {
  return {"generate proteins", "Write protein families for a database", "[--count N] [--out FILE]",
          "  tercet generate proteins --count 1M | tercet makedb --in - --db million.tdb\n",
          make_command<GenerateSequencesCommand<Sequences::proteins>>};
}

CommandEntry generate_relatives_command() {
  return {"generate relatives", "Write blastp queries related to generated proteins",
          "[--count N] [--proteins N] [--out FILE]",
          "  tercet generate relatives --count 2000 --proteins 1M --out queries.faa\n",
          make_command<GenerateSequencesCommand<Sequences::relatives>>};
}

CommandEntry generate_reads_command() {
  return {"generate reads", "Write blastx queries related to generated proteins",
          "[--count N] [--proteins N] [--length N] [--out FILE]",
          "  tercet generate reads --count 200K --proteins 1M --out reads.fna\n"
          "  tercet generate reads --count 100 --length 50000 --out contigs.fna\n",
          make_command<GenerateSequencesCommand<Sequences::reads>>};
}

}  // namespace tercet::cli
