#include "cli/commands.hpp"
#include "cli/matrix_options.hpp"
#include "parallel/agreement.hpp"
#include "qr/io/reader.hpp"
#include "qr/io/writer.hpp"
#include "qr/solve/least_squares.hpp"

namespace tercet::cli {
namespace {

class LstsqCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.positional(inputs_[0]);
    options.positional(inputs_[1]);
    options.text("out,o", "FILE", output_,
                 "write x; the name's ending picks .npy, .csv, .tsv or Matrix Market (default: "
                 "standard output)");
    options.real(
        "rcond", "R", rcond_, 0, 0.5,
        "a column is dependent if at most this fraction of its length lies outside the span "
        "of the others chosen (default: 2.2e-16 max(m, n, 64))");
    options.flag("no-refine", no_refine_, "skip the refinement in extended precision");
    matrix_options_.declare(options);
  }

  void validate(const Options& options) override {
    if (inputs_[1].empty()) throw InputError("give two files, A and b; see --help");
    if (inputs_[0] == "-" && inputs_[1] == "-")
      throw InputError("only one of A and b can be standard input");
    has_rcond_ = options.given("rcond");
  }

  std::vector<std::string> files() const override { return {inputs_[0], inputs_[1], output_}; }
  bool can_resume() const override { return true; }

  void run(Run& run) override {
    qr::MatrixWriter writer(output_, inputs_, run.ranks, run.threads);
    Checkpoint checkpoint(run.checkpoint, identity(), run.ranks);
    qr::Restart restart(checkpoint, run.deadline, run.ranks);
    auto [a, b] = load(run);
    const qr::Solution solution = solve(std::move(a), b, restart, run);
    writer.write(solution.x.view());
    writer.commit();
    checkpoint.finish();
    report(solution, run);
  }

 private:
  Identity identity() const {
    Identity identity = matrix_options_.identity("lstsq");
    identity.add_file("A", inputs_[0]);
    identity.add_file("b", inputs_[1]);
    identity.add("--rcond", has_rcond_ ? fmt::format("{}", rcond_) : "default");
    identity.add("--no-refine", no_refine_);
    return identity;
  }

  std::pair<qr::DistributedMatrix, qr::DistributedMatrix> load(Run& run) {
    qr::MatrixReader a_file(inputs_[0], run.ranks, run.threads, matrix_options_.header());
    qr::MatrixReader b_file(inputs_[1], run.ranks, run.threads, matrix_options_.header());
    size_ = {a_file.rows(), a_file.columns()};
    if (b_file.rows() != size_.rows) {
      throw AgreedError(InputError("{} is {} x {} and {} is {} x {}; they must have as many rows",
                                   inputs_[0], size_.rows, size_.columns, inputs_[1], b_file.rows(),
                                   b_file.columns()));
    }
    matrix_options_.choose_processors(size_, run);
    const double vectors = MatrixSize{size_.rows + size_.columns, b_file.columns()}.entries();
    qr::DistributedMatrix a = matrix_options_.allocate(size_, 2, vectors, run);
    held_entries_ = 2 * size_.entries() + vectors;
    qr::DistributedMatrix b = a.zeros(size_.rows, b_file.columns());
    a_file.read(a.view());
    b_file.read(b.view());
    return {std::move(a), std::move(b)};
  }

  qr::Solution solve(qr::DistributedMatrix a, const qr::DistributedMatrix& b, qr::Restart& restart,
                     Run& run) const {
    Progress progress("solving");
    qr::SolveSettings settings{.factorisation = matrix_options_.settings(run),
                               .refine = !no_refine_,
                               .monitor = monitor_of(run, progress),
                               .restart = &restart};
    if (has_rcond_) settings.rcond = rcond_;
    settings.reserve = [&](double entries) {
      require_memory(size_, (held_entries_ + entries) / run.ranks.size(), run);
    };
    const Stopwatch watch;
    qr::Solution solution =
        qr::solve_least_squares(std::move(a), b, settings, matrix_options_.backend());
    run.report.result["solve_seconds"] = watch.seconds();
    return solution;
  }

  void report(const qr::Solution& solution, Run& run) const {
    matrix_options_.report_gpu_share(run);
    run.report.problem["right_hand_sides"] = solution.x.columns().size;
    run.report.result["rank"] = solution.rank;
    run.report.result["condition_estimate"] = solution.condition;
    run.report.result["refinement_steps"] = solution.refinement_steps;
    run.summary =
        fmt::format("solved {} x {}: rank {}, condition about {:.1e}{}", size_.rows, size_.columns,
                    solution.rank, solution.condition,
                    solution.rank < size_.columns ? ", the solution of minimum norm" : "");
  }

  std::array<std::string, 2> inputs_;
  std::string output_ = "-";
  double rcond_ = 0;
  bool has_rcond_ = false;
  bool no_refine_ = false;
  MatrixOptions matrix_options_;
  MatrixSize size_;
  double held_entries_ = 0;
};

}  // namespace

CommandEntry lstsq_command() {
  return {"lstsq", "Find the shortest x that minimises |Ax - b|", "A b [--out FILE] [OPTION...]",
          "  tercet lstsq A.mtx b.mtx --out x.mtx\n"
          "  tercet lstsq design.csv response.csv\n"
          "  mpirun -n 4 tercet lstsq A.npy B.npy --out X.npy\n",
          make_command<LstsqCommand>};
}

}  // namespace tercet::cli
