// Times the factorisation beside cuSOLVER's geqrf on one card, with the matrix already there.
// Usage: qr_gpu_benchmark MxN...; prints the shape, our seconds, cuSOLVER's and our backward error.

#include <cuda_runtime.h>
#include <cusolverDn.h>
#include <omp.h>

#include <cmath>
#include <cstdio>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "cuda/host/qr_backend.hpp"
#include "qr/factor/orthogonal.hpp"
#include "qr/generate.hpp"
#include "qr/kernels/kernels.hpp"

#define TERCET_REQUIRE(call) require_success((call), #call)

namespace tercet::qr {
namespace {

void require_success(int status, std::string_view call) {
  if (status != 0)
    throw RunError("{} failed with status {}", call.substr(0, call.find('(')), status);
}

/// The least time of a few runs, of which the first also loads kernels and allocates.
template <class Run>
double best_seconds(const Run& run) {
  double best = run();
  for (int round = 1; round < (best > 0.5 ? 2 : 6); ++round) best = std::min(best, run());
  return best;
}

std::shared_ptr<void> on_card(std::size_t bytes) {
  void* memory = nullptr;
  TERCET_REQUIRE(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

double time_cusolver(ConstView a, cusolverDnHandle_t solver, cusolverDnParams_t options) {
  const std::size_t column_bytes = a.rows * sizeof(double);
  const auto matrix = on_card(column_bytes * a.columns);
  const auto tau = on_card(a.columns * sizeof(double));
  const auto info = on_card(sizeof(int));
  std::size_t card_bytes = 0;
  std::size_t host_bytes = 0;
  TERCET_REQUIRE(cusolverDnXgeqrf_bufferSize(solver, options, a.rows, a.columns, CUDA_R_64F,
                                             matrix.get(), a.rows, CUDA_R_64F, tau.get(),
                                             CUDA_R_64F, &card_bytes, &host_bytes));
  const auto card_work = on_card(card_bytes);
  Bytes host_work(host_bytes);
  return best_seconds([&] {
    TERCET_REQUIRE(cudaMemcpy2D(matrix.get(), column_bytes, a.data, a.stride * sizeof(double),
                                column_bytes, a.columns, cudaMemcpyHostToDevice));
    TERCET_REQUIRE(cudaDeviceSynchronize());
    const Stopwatch watch;
    TERCET_REQUIRE(cusolverDnXgeqrf(solver, options, a.rows, a.columns, CUDA_R_64F, matrix.get(),
                                    a.rows, CUDA_R_64F, tau.get(), CUDA_R_64F, card_work.get(),
                                    card_bytes, host_work.data(), host_bytes,
                                    static_cast<int*>(info.get())));
    TERCET_REQUIRE(cudaDeviceSynchronize());
    return watch.seconds();
  });
}

double time_cusolver(ConstView a, const gpu::Card& card) {
  TERCET_REQUIRE(cudaSetDevice(card.number));
  cusolverDnHandle_t solver = nullptr;
  cusolverDnParams_t options = nullptr;
  TERCET_REQUIRE(cusolverDnCreate(&solver));
  TERCET_REQUIRE(cusolverDnCreateParams(&options));
  const double seconds = time_cusolver(a, solver, options);
  TERCET_REQUIRE(cusolverDnDestroyParams(options));
  TERCET_REQUIRE(cusolverDnDestroy(solver));
  return seconds;
}

/// ‖Q R x - A x‖ / ‖A x‖ for a random x, found on the CPU from what dgeqrf would return.
double backward_error(ConstView a, const Factorisation& result, int threads) {
  const std::unique_ptr<Backend> cpu = cpu_backend(threads);
  std::vector<double> tau(result.matrix.diagonal());
  result.copy_tau(tau.data());
  const Factorisation qr = partly_factored(result.matrix, {.block_size = 64}, tau, *cpu);
  Matrix x(a.columns, 1);
  fill_random(on_one_rank(x, *qr.matrix.grid), 2, 1);
  Matrix exact(a.rows, 1);
  kernels::add_product(1, a, x, exact);
  Matrix ours(a.rows, 1);
  for (Index j = 0; j < a.columns; ++j) {
    const Range upper{0, std::min(a.rows, j + 1)};
    add(x(j, 0), qr.matrix.local.block(upper, {j, j + 1}), ours.view().row_block(upper));
  }
  apply_q_to_vectors(qr, Apply::q, ours, *cpu);
  add(-1, exact, ours);
  return std::sqrt(kernels::sum_of_squares(ours.values()) /
                   kernels::sum_of_squares(exact.values()));
}

void compare(Index rows, Index columns, gpu::Gpus& gpus) {
  const int threads = omp_get_max_threads();
  const Grid grid;
  const DistributedMatrix a(grid, rows, columns, 128);
  fill_random(a.view(), 1, threads);
  const Processors processors = choose_processors(rows, columns, threads, gpus, grid.all());
  if (processors.card_bytes == 0) throw RunError("no card passed its check");
  const Plan plan = make_plan(a.view(), {.threads = threads, .card_bytes = processors.card_bytes});
  double error = 0;
  const double ours = best_seconds([&] {
    const DistributedMatrix work = a.clone(threads);
    const auto resident = processors.backend->attach(work.local(), plan.block_size);
    const Stopwatch watch;
    const Factorisation qr = factor(work.view(), plan, *processors.backend, Use::factors_only);
    const double seconds = watch.seconds();
    resident->copy_back();
    error = backward_error(a.local(), qr, threads);
    if (!(error < 1e-12)) throw RunError("the factors are wrong: the backward error is {}", error);
    return seconds;
  });
  fmt::print("{}x{} {:.6g} {:.6g} {:.2g}\n", rows, columns, ours,
             time_cusolver(a.local(), gpus.visible().front()), error);
  std::fflush(stdout);
}

}  // namespace
}  // namespace tercet::qr

int main(int count, char** words) try {
  tercet::gpu::Gpus gpus(1);
  gpus.check_demand(tercet::qr::Grid().all());
  for (const char* word : std::span(words + 1, words + count)) {
    long rows = 0;
    long columns = 0;
    if (std::sscanf(word, "%ldx%ld", &rows, &columns) != 2 || rows < 1 || columns < 1) {
      throw tercet::InputError("{}: expected rows and columns, such as 4096x4096", word);
    }
    tercet::qr::compare(rows, columns, gpus);
  }
} catch (const tercet::Error& error) {
  fmt::print(stderr, "qr_gpu_benchmark: {}\n", error.what());
  return static_cast<int>(error.code());
}
