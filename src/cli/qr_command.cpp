#include <cmath>

#include "cli/commands.hpp"
#include "cli/matrix_options.hpp"
#include "parallel/agreement.hpp"
#include "qr/factor/accuracy.hpp"
#include "qr/factor/orthogonal.hpp"
#include "qr/generate.hpp"
#include "qr/io/reader.hpp"
#include "qr/io/writer.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::cli {
namespace {

/// Collective. Finite entries can still have a column longer than the largest double.
void refuse_overflow(const qr::DistributedView& factors, int threads) {
  const qr::Matrix largest =
      qr::reduce_columns(factors, Reduction::max, threads, qr::kernels::largest_magnitude);
  if (std::isfinite(qr::kernels::largest_magnitude(largest.values()))) return;
  throw AgreedError(
      RunError("the factorisation overflows double precision; scale the matrix down"));
}

class QrCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.positional(input_);
    options.value("random", "MxN", "factor a matrix of uniform random entries instead of a file",
                  [this](const std::string& word) { random_ = parse_matrix_size(word); });
    options.text("r", "FILE", r_path_,
                 "write R; the name's ending picks .npy, .csv, .tsv or Matrix Market");
    options.text("q", "FILE", q_path_, "write the thin Q, likewise");
    options.flag("check", check_, "print LAPACK's two error ratios, and GFLOP/s");
    matrix_options_.declare(options);
  }

  void validate(const Options&) override {
    if (input_.empty() != random_.has_value()) {
      throw InputError("give either a matrix file or --random MxN; see --help");
    }
    if (!r_path_.empty() && r_path_ != "/dev/null" && same_place(r_path_, q_path_))
      throw InputError("--r and --q both name {}", r_path_);
  }

  std::vector<std::string> files() const override { return {input_, r_path_, q_path_}; }

  void run(Run& run) override {
    if (!r_path_.empty()) r_file_.emplace(r_path_, std::span(&input_, 1), run.ranks, run.threads);
    if (!q_path_.empty()) q_file_.emplace(q_path_, std::span(&input_, 1), run.ranks, run.threads);
    const qr::DistributedMatrix a = load(run);
    qr::DistributedMatrix original = check_ ? a.clone(run.threads) : qr::DistributedMatrix();
    const std::unique_ptr<qr::Backend> backend = qr::cpu_backend(run.threads);
    const qr::Factorisation factors = factor(a.view(), *backend, run);

    if (check_) residual_ = qr::residual_ratio(factors, original.view(), *backend, run.threads);
    original = {};
    if (r_file_) {
      r_file_->write(a.view().block({0, a.view().diagonal()}, {0, a.columns().size}),
                     qr::MatrixWriter::Part::upper_triangle);
    }
    if (needs_q()) {
      const qr::DistributedView q = qr::form_q(factors, *backend);
      if (check_) report_check(qr::orthogonality_ratio(q, *backend), run);
      if (q_file_) q_file_->write(q);
    }
    if (r_file_) r_file_->commit();
    if (q_file_) q_file_->commit();
  }

 private:
  bool needs_q() const { return check_ || q_file_; }

  qr::DistributedMatrix load(Run& run) const {
    const int copies = check_ ? 2 : 1;
    if (random_) {
      qr::DistributedMatrix a = matrix_options_.allocate(*random_, copies, 0, run);
      qr::fill_random(a.view(), 1, run.threads);
      return a;
    }
    qr::MatrixReader reader(input_, run.ranks, run.threads, matrix_options_.header());
    qr::DistributedMatrix a =
        matrix_options_.allocate({reader.rows(), reader.columns()}, copies, 0, run);
    reader.read(a.view());
    return a;
  }

  qr::Factorisation factor(const qr::DistributedView& a, qr::Backend& backend, Run& run) {
    Progress progress("factoring");
    const qr::Plan plan = qr::make_plan(a, matrix_options_.settings(run));
    run.ranks.barrier();
    const Stopwatch watch;
    qr::Factorisation factors =
        qr::factor(a, plan, backend, needs_q() ? qr::Use::apply_q : qr::Use::factors_only,
                   monitor_of(run, progress));
    const double seconds = run.ranks.allreduce_value(watch.seconds(), Reduction::max);
    refuse_overflow(a, run.threads);
    gigaflops_ = qr::flops(a.rows.size, a.columns.size) / seconds / 1e9;
    run.report.settings["concurrent_tasks"] = plan.workers;
    run.report.result = {{"factor_seconds", seconds}, {"gigaflops", gigaflops_}};
    run.summary =
        fmt::format("factored {} x {} at {:.1f} GFLOP/s", a.rows.size, a.columns.size, gigaflops_);
    return factors;
  }

  /// The ratios go to standard output, unless a matrix does.
  void report_check(double orthogonality, Run& run) const {
    run.report.result["residual_ratio"] = residual_;
    run.report.result["orthogonality_ratio"] = orthogonality;
    const auto is_standard = [](const std::string& path) {
      return path == "-" || path == "/dev/stdout";
    };
    agreed_on_root(run.ranks, [&] {
      OutputFile out(is_standard(r_path_) || is_standard(q_path_) ? "/dev/stderr" : "-");
      out.write(
          fmt::format("Residual ratio: {:.3g}\nOrthogonality ratio: {:.3g}\nGFLOP/s: {:.1f}\n",
                      residual_, orthogonality, gigaflops_));
      out.commit();
      if (residual_ < qr::acceptable_ratio && orthogonality < qr::acceptable_ratio) return;
      throw RunError("the check failed: both ratios should be under {}", qr::acceptable_ratio);
    });
  }

  std::string input_;
  std::optional<MatrixSize> random_;
  std::string r_path_;
  std::string q_path_;
  bool check_ = false;
  MatrixOptions matrix_options_;
  std::optional<qr::MatrixWriter> r_file_;
  std::optional<qr::MatrixWriter> q_file_;
  double gigaflops_ = 0;
  double residual_ = 0;
};

}  // namespace

CommandEntry qr_command() {
  return {"qr", "Factor a dense matrix as A = QR",
          "(A.mtx | A.npy | A.csv | --random MxN) [OPTION...]",
          "  tercet qr A.mtx --r R.mtx --q Q.mtx\n"
          "  mpirun -n 4 tercet qr A.npy --r R.npy\n"
          "  tercet qr --random 5000x5000 --check\n",
          make_command<QrCommand>};
}

}  // namespace tercet::cli
