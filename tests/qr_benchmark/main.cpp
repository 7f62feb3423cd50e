// Times the engine beside the installed LAPACK, in turns, and checks that they agree.
// Usage: qr_benchmark [--avx2] (JOB MxN)...; threads follow OMP_NUM_THREADS.

#include <fmt/core.h>
#include <hwy/targets.h>
#include <omp.h>

#include <cmath>
#include <cstdio>
#include <map>

#include "core/stopwatch.hpp"
#include "qr/drop_in.hpp"
#include "qr/factor/orthogonal.hpp"
#include "qr/generate.hpp"
#include "qr/kernels/kernels.hpp"
#include "qr/solve/least_squares.hpp"

extern "C" {
using In = const int*;
void dgeqrf_(In, In, double*, In, double*, double*, In, int*);
void dorgqr_(In, In, In, double*, In, const double*, double*, In, int*);
void dgels_(const char*, In, In, In, double*, In, double*, In, double*, In, int*, std::size_t);
void dgelsd_(In, In, In, double*, In, double*, In, double*, const double*, int*, double*, In, int*,
             int*);
}

namespace tercet::qr {
namespace {

/// The time of one run, and a number from its result that both sides must agree on.
struct Trial {
  double seconds;
  double witness;
};

class Problem {
 public:
  Problem(int m, int n, std::optional<Spectrum> spectrum)
      : m_(m), n_(n), k_(std::min(m, n)), a_(grid_, m, n, 96), b_(a_.zeros(m, 1)), tau_(k_) {
    spectrum ? fill_with_spectrum(a_, *spectrum, 1, threads_) : fill_random(a_.view(), 1, threads_);
    fill_random(b_.view(), 2, threads_);
  }

  Trial factor_ours() {
    return timed([&](View a) { factor_as_lapack(a, tau_.data(), threads_); });
  }
  Trial factor_theirs() {
    return timed([&](View a) { geqrf(a); });
  }

  Trial q_ours() {
    return timed([&](View a) {
      const DistributedView matrix = on_one_rank(a, grid_);
      const auto backend = cpu_backend(threads_);
      form_q(factor(matrix, make_plan(matrix, {threads_}), *backend, Use::apply_q), *backend);
    });
  }
  Trial q_theirs() {
    return timed([&](View a) {
      geqrf(a);
      dorgqr_(&m_, &k_, &k_, a.data, &m_, tau_.data(), work_.data(), &lwork_, &info_);
    });
  }

  Trial solve_ours() {
    DistributedMatrix a = a_.clone(threads_);
    const Stopwatch watch;
    const Solution solution =
        solve_least_squares(std::move(a), b_, {{threads_}}, *cpu_backend(threads_));
    return {watch.seconds(), solution.x.local()(0, 0)};
  }
  Trial solve_by_dgels() {
    return timed_solve([&](double* a, double* x, In rows, In one) {
      dgels_("N", &m_, &n_, one, a, &m_, x, rows, work_.data(), &lwork_, &info_, 1);
    });
  }
  Trial solve_by_dgelsd() {
    std::vector<int> integers(100 * static_cast<std::size_t>(k_));
    return timed_solve([&](double* a, double* x, In rows, In one) {
      const double rcond = 1e-12;
      int rank = 0;
      dgelsd_(&m_, &n_, one, a, &m_, x, rows, tau_.data(), &rcond, &rank, work_.data(), &lwork_,
              integers.data(), &info_);
    });
  }

  double gigaflops(double seconds) const { return flops(m_, n_) / seconds / 1e9; }

 private:
  void geqrf(View a) { dgeqrf_(&m_, &n_, a.data, &m_, tau_.data(), work_.data(), &lwork_, &info_); }

  template <class Step>
  Trial timed(const Step& step) {
    copy(a_.local(), copy_);
    const Stopwatch watch;
    step(copy_.view());
    const double seconds = watch.seconds();
    return {seconds, kernels::sum_of_squares(copy_.view().column(k_ - 1).first(k_))};
  }

  template <class Step>
  Trial timed_solve(const Step& step) {
    const int rows = std::max(m_, n_);
    const int one = 1;
    Matrix x(rows, 1);
    copy(b_.local(), x);
    const double seconds =
        timed([&](View a) { step(a.data, x.values().data(), &rows, &one); }).seconds;
    return {seconds, x(0, 0)};
  }

  int m_, n_, k_;
  int threads_ = omp_get_max_threads();
  int lwork_ = 256 * (n_ + k_) + 2 * k_ * k_ + m_;
  int info_ = 0;
  Grid grid_;
  DistributedMatrix a_, b_;
  Matrix copy_{m_, n_};
  std::vector<double> tau_;
  std::vector<double> work_ = std::vector<double>(lwork_);
};

struct Job {
  const char* peer;
  Trial (Problem::*ours)();
  Trial (Problem::*theirs)();
  double condition = 0;  ///< 0 for uniform random entries.
  double rank_fraction = 1;
};

const std::map<std::string, Job> known_jobs{
    {"factor", {"dgeqrf", &Problem::factor_ours, &Problem::factor_theirs}},
    {"ill-conditioned", {"dgeqrf", &Problem::factor_ours, &Problem::factor_theirs, 1e12}},
    {"low-rank", {"dgeqrf", &Problem::factor_ours, &Problem::factor_theirs, 10, 0.5}},
    {"form-q", {"dgeqrf + dorgqr", &Problem::q_ours, &Problem::q_theirs}},
    {"lstsq", {"dgels", &Problem::solve_ours, &Problem::solve_by_dgels}},
    {"low-rank-lstsq", {"dgelsd", &Problem::solve_ours, &Problem::solve_by_dgelsd, 10, 0.5}},
};

bool compare(const std::string& name, int m, int n) {
  const Job& job = known_jobs.at(name);
  const Spectrum spectrum{job.condition, static_cast<Index>(job.rank_fraction * std::min(m, n))};
  Problem problem(m, n, job.condition > 0 ? std::optional(spectrum) : std::nullopt);
  std::array best{Trial{HUGE_VAL, 0}, Trial{HUGE_VAL, 0}};
  const Stopwatch watch;
  for (int round = 0; watch.seconds() < (round < 3 ? 2 : 0.25); ++round) {
    for (const int side : {0, 1}) {
      const Trial trial = (problem.*(side == 0 ? job.ours : job.theirs))();
      if (trial.seconds < best[side].seconds) best[side] = trial;
    }
  }
  const bool agree = std::abs(best[0].witness / best[1].witness - 1) < 1e-6;
  fmt::print("| {} | {} x {} | {:.3g} ms | {:.0f} | {}: {:.3g} ms | {:.2f}{} |\n", name, m, n,
             1e3 * best[0].seconds, problem.gigaflops(best[0].seconds), job.peer,
             1e3 * best[1].seconds, best[1].seconds / best[0].seconds,
             agree ? "" : " RESULTS DIFFER");
  return agree;
}

}  // namespace
}  // namespace tercet::qr

int main(int count, char** words) {
  bool agree = true;
  const bool as_avx2 = count > 1 && std::string_view(words[1]) == "--avx2";
  if (as_avx2) hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
  for (int i = as_avx2 ? 2 : 1; i < count; i += 2) {
    int m = 0;
    int n = 0;
    const bool has_size = i + 1 < count && std::sscanf(words[i + 1], "%dx%d", &m, &n) == 2;
    if (!has_size || m < 2 || n < 2 || !tercet::qr::known_jobs.contains(words[i])) {
      std::fputs(
          "usage: qr_benchmark [--avx2] (JOB MxN)...\njobs: factor, ill-conditioned, low-rank, "
          "form-q, "
          "lstsq, low-rank-lstsq\n",
          stderr);
      return 2;
    }
    agree = tercet::qr::compare(words[i], m, n) && agree;
  }
  return agree ? 0 : 1;
}
