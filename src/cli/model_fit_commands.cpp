#include "cli/commands.hpp"
#include "core/output.hpp"
#include "model/fit/accuracy.hpp"
#include "model/fit/model_files.hpp"
#include "parallel/agreement.hpp"

namespace tercet::cli {
namespace {

class CalibrateCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.text("out,o", "FILE", out_, "the machine's rates, as JSON (default: standard output)");
  }

  std::vector<std::string> files() const override { return {out_}; }

  void run(Run& run) override {
    std::optional<OutputFile> file;
    agreed_on_root(run.ranks, [&] { file.emplace(out_); });
    const model::Machine machine = model::calibrate(run.threads, run.ranks);
    agreed_on_root(run.ranks, [&] {
      file->write(json_of(machine));
      file->commit();
    });
    run.summary = fmt::format("a loaded core does {:.1f} GFLOP/s and reads {:.1f} GB/s",
                              machine.rate(model::Resource::vector, machine.cores) / 1e9,
                              machine.rate(model::Resource::memory, machine.cores) / 1e9);
    if (!machine.network) return;
    run.summary += fmt::format("; messages take {:.2f} us and {:.1f} GB/s",
                               machine.network->latency * 1e6, machine.network->bandwidth / 1e9);
  }

 private:
  std::string out_ = "-";
};

std::string formulas_of(const model::Model& fitted) {
  std::string text;
  const auto add = [&](const std::string& name, const model::Formula& formula, bool is_time) {
    if (formula.empty()) return;
    text += fmt::format("  {} = {}\n", name,
                        describe(formula, fitted.engine(), fitted.machine, is_time));
  };
  if (!fitted.counts.empty()) text += "Counted work:\n";
  for (const auto& [name, formula] : fitted.counts) add(name, formula, false);
  for (const auto* stages : {&fitted.cpu_stages, &fitted.gpu_stages}) {
    if (stages->empty()) continue;
    text += fmt::format("{}{}:\n", fitted.simulated ? "Simulated seconds" : "Seconds",
                        stages == &fitted.gpu_stages ? " with GPUs" : "");
    for (const auto& [name, formula] : *stages) add(name, formula, true);
    add(fitted.engine().overlapped_stage + ", overlapped", fitted.overlapped, true);
  }
  text += "Bytes:\n";
  add("memory a rank", fitted.memory, false);
  return text + fmt::format(
                    "Left out of the fit, 9 in 10 configurations are within {:.0f}% in time and "
                    "{:.0f}% in memory.\n",
                    100 * fitted.errors.seconds, 100 * fitted.errors.memory);
}

class FitCommand final : public Command {
 public:
  bool computes() const override { return false; }

  void declare(Options& options) override {
    options.remaining(reports_);
    options.text("out,o", "FILE", out_, "the model, as JSON");
    options.text("machine", "FILE", machine_,
                 "the calibration of the machine that made the runs, to carry the model to others");
  }

  void validate(const Options& options) override {
    options.require("out");
    if (reports_.empty()) throw InputError("name run reports, or folders of them; see --help");
  }

  void run(Run&) override {
    const std::vector<model::RunRecord> runs = model::read_reports(reports_);
    std::vector<std::string> inputs{machine_};
    for (const model::RunRecord& run : runs) inputs.push_back(run.path);
    OutputFile file(out_, inputs);
    const model::Model fitted =
        model::fit(configurations_of(runs),
                   machine_.empty() ? model::Machine() : model::read_machine(machine_));
    file.write(json_of(fitted));
    file.commit();
    if (out_ != "-") print_result(formulas_of(fitted));
  }

 private:
  std::vector<std::string> reports_;
  std::string out_;
  std::string machine_;
};

class CheckCommand final : public Command {
 public:
  bool computes() const override { return false; }

  void declare(Options& options) override {
    options.positional(model_);
    options.flag("counted", counted_,
                 "take each run's counted work from its report, not from the model");
    options.remaining(reports_);
    options.text("machine", "FILE", machine_,
                 "the calibration of another machine that made these runs");
  }

  void validate(const Options&) override {
    if (reports_.empty()) throw InputError("name a model, and then run reports; see --help");
  }

  void run(Run&) override {
    print_result(accuracy_text(model::read_model(model_, machine_),
                               configurations_of(model::read_reports(reports_)), counted_));
  }

 private:
  std::string model_;
  bool counted_ = false;
  std::vector<std::string> reports_;
  std::string machine_;
};

}  // namespace

CommandEntry model_calibrate_command() {
  return {"model calibrate", "Measure a machine's rates, in a few seconds", "[--out FILE]",
          "  tercet model calibrate --out laptop.json\n"
          "  jobs/slurm/submit model calibrate --out cluster.json --nodes 2 --time 0:02:00\n",
          make_command<CalibrateCommand>};
}

CommandEntry model_fit_command() {
  return {"model fit", "Fit a model of time and memory to run reports",
          "(REPORT | FOLDER)... --out FILE [--machine FILE]",
          "  tercet model fit study --machine laptop.json --out qr.json\n",
          make_command<FitCommand>};
}

CommandEntry model_check_command() {
  return {"model check", "Compare a model's predictions with other runs",
          "MODEL (REPORT | FOLDER)... [--machine FILE]",
          "  tercet model check qr.json larger-study\n", make_command<CheckCommand>};
}

}  // namespace tercet::cli
