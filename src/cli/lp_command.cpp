#include <filesystem>

#include "cli/commands.hpp"
#include "core/huge_pages.hpp"
#include "core/stage_timer.hpp"
#include "cuda/host/lp_backend.hpp"
#include "lp/files/basis_file.hpp"
#include "lp/files/solution_file.hpp"
#include "lp/read/read_problem.hpp"
#include "parallel/agreement.hpp"
#include "parallel/checkpoint/checkpoint.hpp"

namespace tercet::cli {
namespace {

using lp::Status;

void report_lp(const lp::Problem& problem, const lp::Answer& answer, Report& report) {
  const auto count = [](auto number) { return static_cast<std::int64_t>(number); };
  const lp::Statistics& work = answer.solution.statistics;
  report.problem = {{"rows", count(problem.model.rows())},
                    {"columns", count(problem.model.columns())},
                    {"entries", count(problem.entries())},
                    {"presolved_rows", count(answer.presolved_rows)},
                    {"presolved_columns", count(answer.presolved_columns)}};
  report.result = {{"status", std::string(status_name(answer.solution.status))},
                   {"method", work.method},
                   {"iterations", work.iterations},
                   {"earlier_iterations", work.earlier_iterations},
                   {"first_order_iterations", work.first_order_iterations},
                   {"counted_cycles", work.cycles},
                   {"swept_entries", work.swept_entries},
                   {"tableau_updates", work.tableau_updates},
                   {"gpu_work_share", work.device_share},
                   {"flips", work.flips},
                   {"factorisations", work.factorisations},
                   {"factor_entries_estimated", work.factor_entries_estimated},
                   {"factor_entries_used", work.factor_entries_used},
                   {"answers_checked", count(answer.attempts)}};
  if (answer.solution.status == Status::time_limit) return;
  report.result.insert({{"primal_residual", answer.residuals.primal},
                        {"dual_residual", answer.residuals.dual},
                        {"duality_gap", answer.residuals.gap},
                        {"ray_residual", answer.residuals.ray}});
  if (answer.solution.status != Status::optimal) return;
  report.result["objective"] = problem.in_own_sense(answer.solution.objective);
}

std::string lp_summary(const lp::Problem& problem, const lp::Answer& answer) {
  const lp::Statistics& work = answer.solution.statistics;
  if (!answer.crossed_bounds.empty()) {
    return fmt::format("the lower bound of {} lies above its upper bound", answer.crossed_bounds);
  }
  if (work.method.empty()) return {};
  return fmt::format("{} rows, {} columns, {} entries; {} iterations of {}", problem.model.rows(),
                     problem.model.columns(), problem.entries(), work.iterations, work.method);
}

/// Huge pages cost a few megabytes, which only a large model repays. One thread usually means many
/// jobs on a node, where memory counts for more than the last few percent of speed.
void prepare_heap(const std::string& model_path, const Run& run) {
  std::error_code not_a_file;
  const std::uintmax_t size = std::filesystem::file_size(model_path, not_a_file);
  if (!not_a_file && size >= 4 << 20) {
    keep_heap_in_huge_pages(std::min<std::uint64_t>(run.memory_bytes / 8, 512 << 20));
  } else if (run.threads == 1) {
    keep_heap_small();
  }
}

class LpCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.positional(model_path_);
    options.flag("relax", relax_, "treat integer variables as continuous");
    options.flag("max", maximise_, "maximise, whatever the file says");
    options.flag("min", minimise_, "minimise, whatever the file says");
    options.text("solution", "FILE", solution_path_,
                 "write values, duals and statuses, or the ray; as JSON if FILE ends in .json");
    options.flag("ranges", wants_ranges_, "add cost and bound ranging to the solution");
    options.text("read-basis", "FILE", start_path_, "start from this MPS basis");
    options.text("write-basis", "FILE", basis_path_, "write the last basis, even at a time limit");
    options.group("How to solve");
    options.choice<lp::Method>("method", options_.simplex.method,
                               {{"auto", lp::Method::automatic},
                                {"dual", lp::Method::dual},
                                {"primal", lp::Method::primal}},
                               "the simplex method (default: auto)");
    options.choice<lp::Parallel>(
        "parallel", options_.simplex.parallel,
        {{"auto", lp::Parallel::automatic},
         {"columns", lp::Parallel::columns},
         {"race", lp::Parallel::race}},
        "split the pricing columns, or race different methods (default: auto)");
    options.choice<bool>("presolve", options_.presolve, {{"on", true}, {"off", false}},
                         "(default: on)");
  }

  void validate(const Options& options) override {
    if (model_path_.empty()) throw InputError("name a model file; see --help");
    if (maximise_ && minimise_) throw InputError("give only one of --max and --min");
    if (wants_ranges_ && solution_path_.empty()) {
      throw InputError("--ranges needs --solution FILE, or --solution - for standard output");
    }
    if (!basis_path_.empty() && same_place(basis_path_, solution_path_)) {
      throw InputError("{}: named by both --solution and --write-basis", basis_path_);
    }
    is_quiet_ = options.given("quiet");
  }

  std::vector<std::string> files() const override {
    return {model_path_, solution_path_, start_path_, basis_path_};
  }

  bool can_resume() const override { return true; }

  void run(Run& run) override {
    prepare_heap(model_path_, run);
    agreed_on_root(run.ranks, [&] { open_outputs(); });
    Checkpoint checkpoint(run.checkpoint, identity(), run.ranks);
    lp::Saves saves(checkpoint, run.ranks);
    options_.saves = &saves;
    lp::Devices devices = gpu::lp_devices(run.gpus, run.ranks);
    options_.simplex.devices = &devices;
    options_.simplex.threads = run.threads;
    options_.simplex.deadline = run.deadline;
    answer_.solution.status = Status::time_limit;
    if (load(run)) answer_ = solve(problem_, options_, run.ranks);
    const bool is_complete = answer_.solution.status != Status::time_limit && find_ranges(run);
    report_lp(problem_, answer_, run.report);
    run.summary = lp_summary(problem_, answer_);
    agreed_on_root(run.ranks, [&] { write_outputs(); });
    if (!is_complete) throw AgreedError(Stopped("stopped by the time limit or a signal"));
    checkpoint.finish();
  }

 private:
  [[nodiscard]] Identity identity() const {
    const auto name = [](auto choice, std::array<const char*, 3> names) {
      return names[static_cast<int>(choice)];
    };
    Identity identity("lp", lp::Saves::format);
    identity.add_file("the model", model_path_);
    identity.add("--relax", relax_);
    identity.add("--max", maximise_);
    identity.add("--min", minimise_);
    identity.add("--method", name(options_.simplex.method, {"auto", "dual", "primal"}));
    identity.add("--parallel", name(options_.simplex.parallel, {"auto", "columns", "race"}));
    identity.add("--presolve", options_.presolve ? "on" : "off");
    if (start_path_.empty()) return identity;
    if (same_place(start_path_, basis_path_)) {  // a stopped run has replaced it
      identity.add("--read-basis", "the file of --write-basis");
    } else {
      identity.add_file("--read-basis", start_path_);
    }
    return identity;
  }

  /// The basis may replace the one that the run started from.
  void open_outputs() {
    if (!solution_path_.empty())
      solution_file_.emplace(solution_path_, std::array{model_path_, start_path_});
    if (!basis_path_.empty()) basis_file_.emplace(basis_path_, std::array{model_path_});
  }

  /// False if the time ran out.
  bool load(const Run& run) {
    try {
      problem_ = lp::read_problem(model_path_, {run.ranks, run.threads, run.deadline});
    } catch (const AgreedError& error) {
      if (error.code() != ExitCode::stopped) throw;
      return false;
    }
    if (!relax_) problem_.require_continuous(model_path_, "--relax");
    if (maximise_ || minimise_)
      problem_.set_sense(maximise_ ? lp::Sense::maximise : lp::Sense::minimise);
    if (!start_path_.empty()) load_start(run.ranks);
    if (run.ranks.is_root() && !is_quiet_) {
      for (const std::string& note : problem_.notes)
        fmt::print(stderr, "{}: {}\n", model_path_, note);
    }
    return true;
  }

  void load_start(Communicator& ranks) {
    agreed_on_root(ranks, [&] { options_.start = read_basis(start_path_, problem_); });
    ranks.broadcast_resizing(options_.start.columns);
    ranks.broadcast_resizing(options_.start.rows);
  }

  /// False if the time ran out; the solution is then written without them.
  bool find_ranges(const Run& run) {
    if (!wants_ranges_ || answer_.solution.status != Status::optimal) return true;
    save_solved(answer_, *options_.saves, run.ranks);
    problem_.gather_columns(run.ranks);
    agreed_on_root(run.ranks, [&] {
      ranges_ = sensitivity_ranges(problem_.model, answer_.solution, run.deadline);
    });
    return run.ranks.broadcast_value(ranges_.has_value());
  }

  void write_outputs() {
    const StageTimer timer("write");
    const lp::Solution& solution = answer_.solution;
    OutputFile out("-");
    out.write(fmt::format("Status: {}\n", status_name(solution.status)));
    if (solution.status == Status::optimal) {
      out.write(fmt::format("Objective: {:#.15g}\n", problem_.in_own_sense(solution.objective)));
    }
    out.commit();
    if (solution_file_) {
      const bool is_json = solution_path_.ends_with(".json") || solution_path_.ends_with(".JSON");
      write_solution(problem_, answer_, ranges_,
                     is_json ? lp::SolutionFormat::json : lp::SolutionFormat::text,
                     *solution_file_);
      solution_file_->flush();
    }
    if (basis_file_ && !solution.basis.empty()) {
      write_basis(problem_, solution.basis, *basis_file_);
      basis_file_->commit();
    }
    if (solution_file_) solution_file_->commit();
  }

  std::string model_path_;
  std::string solution_path_;
  std::string start_path_;
  std::string basis_path_;
  bool relax_ = false;
  bool maximise_ = false;
  bool minimise_ = false;
  bool wants_ranges_ = false;
  bool is_quiet_ = false;
  lp::SolveOptions options_;

  std::optional<OutputFile> solution_file_;
  std::optional<OutputFile> basis_file_;
  lp::Problem problem_;
  lp::Answer answer_;
  std::optional<lp::Ranges> ranges_;
};

}  // namespace

CommandEntry lp_command() {
  return {"lp", "Solve a linear program given as MPS or CPLEX LP",
          "MODEL [--solution FILE] [OPTION...]",
          "  tercet lp plan.mps.gz --solution plan.txt\n"
          "  tercet lp plan.lp --solution plan.json --ranges --write-basis plan.bas\n"
          "  mpirun -n 4 tercet lp wide.mps --relax --parallel columns\n",
          make_command<LpCommand>};
}

}  // namespace tercet::cli
