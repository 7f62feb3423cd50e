#include <iomanip>
#include <sstream>

#include "cli/commands.hpp"
#include "core/text.hpp"
#include "model/study/page.hpp"
#include "model/study/runner.hpp"

namespace tercet::cli {
namespace {

void declare_list(Options& options, const char* name, std::vector<std::int64_t>& target,
                  std::int64_t least, std::int64_t most, const char* help) {
  options.value(name, "N,N...", help, [=, &target](const std::string& list) {
    target.clear();
    std::istringstream stream(list + ',');
    for (std::string word; std::getline(stream, word, ',');) {
      const std::int64_t number = parse_integer(word).value_or(-1);
      if (number < least || number > most) {
        throw InputError("expected numbers from {} to {}, with commas between", least, most);
      }
      if (std::ranges::count(target, number) == 0) target.push_back(number);
    }
  });
}

class ScaleCommand final : public Command {
 public:
  bool computes() const override { return false; }

  void declare(Options& options) override {
    options.text("dir", "DIR", folder_, "for the runs and the results; give it again to go on");
    declare_list(options, "ranks", study_.ranks, 1, 1 << 20, "(default: 1)");
    declare_list(options, "threads", study_.threads, 1, 4096, "threads a rank (default: 1)");
    declare_list(options, "gpus", study_.gpus, 0, 99, "GPUs a node (default: 0)");
    declare_list(options, "size", study_.sizes, 1, 1'000'000'000,
                 "what {size} in the command stands for");
    options.flag("weak", study_.weak, "grow the size with the cores, from the fewest");
    options.real("growth", "POWER", study_.growth, 0.01, 1,
                 "of the cores; 0.5 keeps a square matrix's entries a core (default: 1)");
    options.integer("repeats", "N", study_.repeats, 1, 100, "runs of each (default: 3)");
    options.choice<std::string>(
        "on", study_.on,
        {{"here", "here"}, {"slurm", "slurm"}, {"pbs", "pbs"}, {"simulated", "simulated"}},
        "where to run (default: here)");
    options.value("launch", "WORDS",
                  "here, the launcher (default: 'mpirun -n {ranks} --map-by slot:PE={threads}'); "
                  "else options of jobs/*/submit or jobs/simulate",
                  [this](const std::string& text) {
                    std::istringstream stream(text);
                    for (std::string word; stream >> std::quoted(word);)
                      study_.launcher.push_back(word);
                  });
    options.flag("wait", wait_, "wait for the queued jobs");
    options.flag("quiet", quiet_, "no progress");
    options.remaining(words_);
  }

  void validate(const Options& options) override {
    if (folder_.empty()) throw InputError("--dir is required; see --help");
    if (options.given("growth") && !study_.weak) throw InputError("--growth needs --weak");
    study_.folder = folder_;
    study_.commands = {{}};
    for (const std::string& word : words_) {
      if (word == "--then") {
        study_.commands.emplace_back();
      } else if (word != "tercet" || !study_.commands.back().empty()) {
        study_.commands.back().push_back(word);
      }
    }
    study_.check();
  }

  void run(Run&) override {
    study_.claim_folder();
    const int queued = model::run_missing(study_, wait_, quiet_);
    if (const model::Results results(study_); !results.rows.empty()) {
      model::write_results(study_, results);
      print_result(model::aligned(model::table_of(results)));
      if (!quiet_) fmt::print(stderr, "plots in {}\n", (study_.folder / "study.html").string());
    }
    if (queued > 0)
      throw Stopped("{} runs are in the queue; give this command again to collect them", queued);
  }

 private:
  model::Study study_;
  std::string folder_;
  std::vector<std::string> words_;
  bool wait_ = false;
  bool quiet_ = false;
};

}  // namespace

CommandEntry scale_command() {
  return {"scale", "Run a strong or weak scaling study, and plot it",
          "--dir DIR [OPTION...] -- [COMMAND THAT MAKES INPUT --then]... COMMAND",
          "  tercet scale --dir strong --threads 1,2,4,8 -- qr --random 5000x5000\n"
          "  tercet scale --dir weak --on slurm --ranks 1,4,16 --threads 32 --weak --size 100000 "
          "-- \\\n"
          "    generate reads --count {size} --out r{size}.fna --then \\\n"
          "    blastx --db proteins.tdb --query r{size}.fna --out /dev/null\n",
          make_command<ScaleCommand>};
}

}  // namespace tercet::cli
