#include <cmath>

#include "cli/commands.hpp"
#include "core/text.hpp"
#include "model/fit/advice.hpp"
#include "model/fit/model_files.hpp"

namespace tercet::cli {
namespace {

/// A command that asks a model about one problem.
class QuestionCommand : public Command {
 public:
  bool computes() const override { return false; }

  void validate(const Options&) override {
    if (model_path_.empty()) throw InputError("name a model from tercet model fit; see --help");
    model_ = model::read_model(model_path_, machine_path_);
    for (const std::string& word : size_words_) {
      const std::size_t equals = word.find('=');
      const std::string number = equals == std::string::npos ? "" : word.substr(equals + 1);
      const double size =
          parse_double(number).value_or(parse_size(number) ? *parse_size(number) : -1.0);
      if (!(size >= 0 && size <= 1e18)) {
        throw InputError("--size {}: expected NAME=NUMBER, as rows=20000", excerpt(word));
      }
      sizes_[word.substr(0, equals)] = size;
    }
  }

 protected:
  void declare_question(Options& options) {
    options.positional(model_path_);
    options.texts("size", "NAME=N...", size_words_,
                  "search: query_letters, database_residues, and chunks if known; QR: rows, "
                  "columns; LP: rows, columns, entries, and if known iterations, "
                  "first_order_iterations, flips and factorisations");
    options.text("machine", "FILE", machine_path_, "the calibration of another machine to run on");
    options.integer("gpus", "N", gpus_, 0, 1024, "GPUs a node (default: 0)");
  }

  int most_in_runs(const char* coordinate) {
    return static_cast<int>(std::clamp(model_.extents[coordinate].most, 1.0, 4096.0));
  }
  int cores_a_node() {
    return model_.machine.cores > 0 ? model_.machine.cores : most_in_runs("cores a node");
  }

  std::string text_of(const model::Prediction& prediction) const {
    const auto& [seconds, memory, stages, extrapolations] = prediction;
    std::string text =
        fmt::format("Time: {:.4g} s ({:.4g} to {:.4g}){}\n", seconds.value, seconds.low,
                    seconds.high, model_.simulated ? ", from simulated runs" : "");
    for (const model::StageTime& stage : stages) {
      if (stage.seconds < seconds.value / 100) break;
      text += fmt::format("  {:>3.0f}%  {}\n", 100 * stage.seconds / seconds.value, stage.name);
    }
    text += fmt::format("Memory a rank: {} ({} to {})\n", format_bytes(memory.value),
                        format_bytes(memory.low), format_bytes(memory.high));
    for (const std::string& note : extrapolations) text += "Extrapolates: " + note + '\n';
    return text;
  }

  model::Model model_;
  model::Quantities sizes_;
  int gpus_ = 0;

 private:
  std::string model_path_;
  std::string machine_path_;
  std::vector<std::string> size_words_;
};

class PredictCommand final : public QuestionCommand {
 public:
  void declare(Options& options) override {
    declare_question(options);
    options.integer("ranks", "N", ranks_, 1, 1 << 24, "(default: 1)");
    options.integer("threads", "N", threads_, 1, 4096, "threads a rank (default: 1)");
    options.integer("nodes", "N", nodes_, 1, 1 << 24, "(default: as many as the cores fill)");
    options.flag("json", json_, "print JSON");
  }

  void run(Run&) override {
    if (nodes_ > ranks_) throw InputError("--nodes {} needs as many --ranks", nodes_);
    const int ranks_a_node = std::max(1, cores_a_node() / threads_);
    const model::Layout layout{ranks_, threads_, gpus_,
                               nodes_ > 0 ? nodes_ : (ranks_ - 1) / ranks_a_node + 1};
    const model::Prediction prediction = predict(model_, sizes_, layout);
    print_result(json_ ? json_of(prediction) : text_of(prediction));
  }

 private:
  int ranks_ = 1;
  int threads_ = 1;
  int nodes_ = 0;
  bool json_ = false;
};

class AdviseCommand final : public QuestionCommand {
 public:
  void declare(Options& options) override {
    declare_question(options);
    options.integer("nodes", "N", nodes_, 1, 1 << 16, "at most (default: the most in the runs)");
    options.integer("cores", "N", cores_, 1, 4096,
                    "cores a node (default: the calibration's, or the runs')");
    options.size("memory", "SIZE", memory_, "memory a node, as 256G (default: enough)");
    options.real("efficiency", "PERCENT", efficiency_, 0, 100,
                 "the least to accept, against the cheapest layout (default: 70)");
  }

  void run(Run&) override {
    const model::Advice advice =
        advise(model_, sizes_,
               {nodes_ > 0 ? nodes_ : most_in_runs("nodes"), cores_ > 0 ? cores_ : cores_a_node(),
                gpus_, memory_ > 0 ? static_cast<double>(memory_) : HUGE_VAL, efficiency_ / 100});
    const model::Layout& layout = advice.layout;
    std::string text = fmt::format(
        "Ask for: --nodes {} --ranks {} --threads {} --gpus {} --time {}:{:02}:00\n"
        "Efficiency: {:.0f}%\nLimited by: stage {}; {}\n",
        layout.nodes, layout.ranks, layout.threads, layout.gpus, advice.wall_minutes / 60,
        advice.wall_minutes % 60, 100 * advice.efficiency, advice.prediction.stages[0].name,
        advice.limiting_resource);
    if (advice.cpu_share)
      text +=
          fmt::format("The CPU's best share of the GPUs' work: {:.0f}%\n", 100 * *advice.cpu_share);
    print_result(text + text_of(advice.prediction));
  }

 private:
  int nodes_ = 0;
  int cores_ = 0;
  std::uint64_t memory_ = 0;
  double efficiency_ = 70;
};

}  // namespace

CommandEntry model_predict_command() {
  return {"model predict", "Predict a run's time and memory", "MODEL --size NAME=N... [OPTION...]",
          "  tercet model predict qr.json --size rows=20000 columns=20000 --ranks 4 --threads 16\n",
          make_command<PredictCommand>};
}

CommandEntry model_advise_command() {
  return {"model advise", "Say what limits a run, and what to ask a queue for",
          "MODEL --size NAME=N... [OPTION...]",
          "  tercet model advise qr.json --size rows=90000 columns=90000 --machine cluster.json "
          "--nodes 16 --memory 256G\n",
          make_command<AdviseCommand>};
}

}  // namespace tercet::cli
