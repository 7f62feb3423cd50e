#include "cli/commands.hpp"
#include "core/output.hpp"
#include "lp/files/mps_writer.hpp"
#include "lp/generate.hpp"
#include "parallel/agreement.hpp"

namespace tercet::cli {
namespace {

class GenerateLpCommand final : public Command {
 public:
  void declare(Options& options) override {
    constexpr std::int64_t most = 100'000'000;
    options.text("out,o", "FILE", out_, "the MPS file (default: standard output)");
    options.integer("rows", "M", recipe_.rows, 1, most, "constraints (default: 100)");
    options.integer("columns", "N", recipe_.columns, 1, most, "variables (default: 200)");
    options.integer("seed", "N", recipe_.seed, 0, INT64_MAX,
                    "the same seed gives the same model (default: 1)");
    options.group("A sparse model with a known answer (the default)");
    options.real("entries", "K", recipe_.entries_per_column, 1, most,
                 "a column's average number of entries (default: 5)");
    options.choice<lp::Status>("status", recipe_.status,
                               {{"optimal", lp::Status::optimal},
                                {"infeasible", lp::Status::infeasible},
                                {"unbounded", lp::Status::unbounded}},
                               "what solving it shows (default: optimal)");
    options.group("A dense model");
    options.flag("dense", dense_, "max c'x with A x <= b, x >= 0 and a full matrix");
    options.real("negative", "PERCENT", negative_percent_, 0, 100,
                 "the share of negative entries (default: 25)");
  }

  void validate(const Options& options) override {
    if (dense_ ? options.given("entries") || options.given("status") : options.given("negative")) {
      throw InputError("--negative goes with --dense, and --entries and --status without it");
    }
    const double per_column =
        dense_ ? recipe_.rows : std::min<double>(recipe_.rows, recipe_.entries_per_column);
    if (per_column * recipe_.columns > 4e8) throw InputError("the limit is 400 million entries");
  }

  std::vector<std::string> files() const override { return {out_}; }

  void run(Run& run) override {
    agreed_on_root(run.ranks, [&] {
      OutputFile file(out_);
      const lp::Generated generated = make_model();
      run.summary = fmt::format("{} rows, {} columns, {} entries", generated.model.rows(),
                                generated.model.columns(), generated.model.matrix.entries());
      if (!dense_ && recipe_.status == lp::Status::optimal) {
        file.write(fmt::format("* Optimum: {}\n", generated.optimum));
        run.summary += fmt::format(", optimum {}", generated.optimum);
      }
      write_mps(generated.model, file);
      file.commit();
    });
  }

 private:
  lp::Generated make_model() const {
    if (!dense_) return generate(recipe_);
    return {
        lp::generate_dense(recipe_.rows, recipe_.columns, negative_percent_ / 100, recipe_.seed),
        0};
  }

  std::string out_ = "-";
  lp::Recipe recipe_;
  bool dense_ = false;
  double negative_percent_ = 25;
};

}  // namespace

CommandEntry generate_lp_command() {
  return {"generate lp", "Write a seeded linear program as MPS",
          "[--rows M] [--columns N] [--dense] [--out FILE]",
          "  tercet generate lp --rows 2000 --columns 5000 --out sparse.mps\n"
          "  tercet generate lp --dense --rows 1000 --columns 1000 --negative 50 --out dense.mps\n",
          make_command<GenerateLpCommand>};
}

}  // namespace tercet::cli
