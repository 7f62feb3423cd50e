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
  bool can_resume() const override { return true; }

  void run(Run& run) override {
    if (!r_path_.empty()) r_file_.emplace(r_path_, std::span(&input_, 1), run.ranks, run.threads);
    if (!q_path_.empty()) q_file_.emplace(q_path_, std::span(&input_, 1), run.ranks, run.threads);
    Checkpoint checkpoint(run.checkpoint, identity(), run.ranks);
    qr::Restart restart(checkpoint, run.deadline, run.ranks);
    // Q overwrites R, which a save must then hold too.
    const bool keeps_r = checkpoint.is_on() && r_file_ && needs_q();
    const qr::DistributedMatrix a = load(keeps_r, check_ || !checkpoint.resumes(), run);
    qr::DistributedMatrix original = check_ ? a.clone(run.threads) : qr::DistributedMatrix();
    qr::Factorisation factors = factor(a.view(), restart, run);

    if (check_) residual_ = residual_ratio(factors, std::move(original), restart, run);
    const qr::DistributedMatrix r = keeps_r ? kept_r(a, restart) : qr::DistributedMatrix();
    if (r_file_ && !keeps_r) write_r(a.view());
    if (needs_q()) {
      const qr::DistributedView q = restart.form_q(std::move(factors), matrix_options_.backend());
      if (check_) report_check(qr::orthogonality_ratio(q, run.threads), run);
      if (q_file_) q_file_->write(q);
    }
    if (keeps_r) write_r(r.view());
    if (r_file_) r_file_->commit();
    if (q_file_) q_file_->commit();
    checkpoint.finish();
    matrix_options_.report_gpu_share(run);
  }

 private:
  bool needs_q() const { return check_ || q_file_; }

  Identity identity() const {
    Identity identity = matrix_options_.identity("qr");
    identity.add("--random",
                 random_ ? fmt::format("{}x{}", random_->rows, random_->columns) : "off");
    if (!random_) identity.add_file("the matrix", input_);
    identity.add("whether --r is given", r_file_.has_value());
    identity.add("whether --q is given", q_file_.has_value());
    identity.add("--check", check_);
    return identity;
  }

  qr::DistributedMatrix load(bool keeps_r, bool needs_entries, Run& run) {
    std::optional<qr::MatrixReader> reader;
    if (!random_) reader.emplace(input_, run.ranks, run.threads, matrix_options_.header());
    const MatrixSize size = random_ ? *random_ : MatrixSize{reader->rows(), reader->columns()};
    const MatrixSize r_size{std::min(size.rows, size.columns), size.columns};
    matrix_options_.choose_processors(size, run);
    qr::DistributedMatrix a = matrix_options_.allocate(
        size, check_ ? 2 : 1, keeps_r && !check_ ? r_size.entries() : 0, run);
    if (needs_entries) reader ? reader->read(a.view()) : qr::fill_random(a.view(), 1, run.threads);
    return a;
  }

  qr::Factorisation factor(const qr::DistributedView& a, qr::Restart& restart, Run& run) {
    Progress progress("factoring");
    const qr::Plan plan = qr::make_plan(a, matrix_options_.settings(run));
    const qr::Index resumed = restart.saved_columns();
    run.ranks.barrier();
    const Stopwatch watch;
    qr::Factorisation factors = restart.factor(a, plan, matrix_options_.backend(),
                                               needs_q() ? qr::Use::apply_q : qr::Use::factors_only,
                                               monitor_of(run, progress));
    const double seconds = run.ranks.allreduce_value(watch.seconds(), Reduction::max);
    refuse_overflow(a, run.threads);
    gigaflops_ = qr::flops(a.rows.size - resumed, a.columns.size - resumed) / seconds / 1e9;
    run.report.settings["concurrent_tasks"] = plan.workers;
    run.report.result = {
        {"factor_seconds", seconds}, {"gigaflops", gigaflops_}, {"resumed_columns", resumed}};
    run.summary = fmt::format("factored {} x {}", a.rows.size, a.columns.size);
    if (gigaflops_ > 0) run.summary += fmt::format(" at {:.1f} GFLOP/s", gigaflops_);
    if (resumed > 0) run.summary += fmt::format(", resuming after {} columns", resumed);
    return factors;
  }

  /// On the CPU, which makes it a check of any GPU too.
  static double residual_ratio(const qr::Factorisation& factors, qr::DistributedMatrix original,
                               qr::Restart& restart, Run& run) {
    if (const auto saved = restart.keep(qr::Restart::Part::residual)) return saved->front();
    const double ratio =
        qr::residual_ratio(factors, original.view(), *qr::cpu_backend(run.threads), run.threads);
    restart.note(qr::Restart::Part::residual, {ratio});
    return ratio;
  }

  static qr::DistributedMatrix kept_r(const qr::DistributedMatrix& a, qr::Restart& restart) {
    qr::DistributedMatrix r = a.zeros(a.view().diagonal(), a.columns().size);
    if (!restart.keep(qr::Restart::Part::r, r.view())) {
      qr::copy(a.local().row_block({0, r.local().rows}), r.local());
    }
    return r;
  }

  void write_r(const qr::DistributedView& factors) {
    r_file_->write(factors.block({0, factors.diagonal()}, {0, factors.columns.size}),
                   qr::MatrixWriter::Part::upper_triangle);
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
