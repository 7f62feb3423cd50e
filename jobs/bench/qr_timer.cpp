// Times whichever LAPACK or ScaLAPACK the loader supplies, at its best setting, and checks R.
// Usage: qr_timer dgeqrf|tuned|pdgeqrf MxN|FILE. Prints the seconds and the relative error.

#include <array>
#include <cmath>
#include <cstdio>

#include "core/random.hpp"
#include "core/signals.hpp"
#include "core/stopwatch.hpp"
#include "mpi/launch.hpp"
#include "qr/generate.hpp"
#include "qr/io/reader.hpp"

extern "C" {
using In = const int*;
void dgeqrf_(In, In, double*, In, double*, double*, In, int*);
void dgeqrt_(In, In, In, double*, In, double*, In, double*, int*);
void dlatsqr_(In, In, In, In, double*, In, double*, In, double*, In, int*);
void pdgeqrf_(In, In, double*, In, In, In, double*, double*, In, int*);
void Cblacs_get(int, int, int*);
void Cblacs_gridinit(int*, const char*, int, int);
}

namespace tercet::qr {
namespace {

DistributedMatrix load(const std::string& name, Communicator& ranks, GridShape shape, int block) {
  int rows = 0;
  int columns = 0;
  char more = 0;
  if (std::sscanf(name.c_str(), "%dx%d%c", &rows, &columns, &more) == 2) {
    DistributedMatrix matrix(Grid(ranks, shape), rows, columns, block);
    fill_random(matrix.view(), 1, 1);
    return matrix;
  }
  MatrixReader reader(name, ranks, 1);
  DistributedMatrix matrix(Grid(ranks, shape), reader.rows(), reader.columns(), block);
  reader.read(matrix.view());
  return matrix;
}

/// The length of the matrix times a fixed random vector, which Q does not change.
double length_of_image(const DistributedView& matrix) {
  Matrix image(matrix.local.rows, 1);
  for (Index j = 0; j < matrix.local.columns; ++j) {
    add(Random(matrix.columns.global(j)).uniform(-1, 1), matrix.local.column_block({j, j + 1}),
        image);
  }
  sum_over(matrix.grid->across(), image);
  long double sum = 0;
  for (const long double entry : image.values()) sum += entry * entry;
  return std::sqrt(matrix.grid->down().allreduce_value(static_cast<double>(sum), Reduction::sum));
}

class Timer {
 public:
  explicit Timer(Communicator& ranks) : ranks_(ranks) {}

  void dgeqrf(const DistributedMatrix& a) {
    with_workspace(a,
                   [](Sizes s, double* entries, double* tau, double* work, int lwork, int* info) {
                     dgeqrf_(&s.rows, &s.columns, entries, &s.stride, tau, work, &lwork, info);
                   });
  }

  void dgeqrt(const DistributedMatrix& a, int block) {
    block = std::min<int>(block, static_cast<int>(a.view().diagonal()));
    std::vector<double> t(block * a.columns().size);
    std::vector<double> work(t.size());
    time(a, [&](Sizes s, double* entries, int* info) {
      dgeqrt_(&s.rows, &s.columns, &block, entries, &s.stride, t.data(), &block, work.data(), info);
    });
  }

  void dlatsqr(const DistributedMatrix& a, int block, int height) {
    const Index columns = a.columns().size;
    if (a.rows().size < 4 * Index{height} || 16 * columns > height || columns < block) return;
    std::vector<double> t(block * columns * (2 * a.rows().size / height + 1));
    with_workspace(a, [&](Sizes s, double* entries, double*, double* work, int lwork, int* info) {
      dlatsqr_(&s.rows, &s.columns, &height, &block, entries, &s.stride, t.data(), &block, work,
               &lwork, info);
    });
  }

  void pdgeqrf(const DistributedMatrix& a) {
    int context = 0;
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "Row", a.rows().parts, a.columns().parts);
    const int block = static_cast<int>(a.rows().block);
    with_workspace(
        a, [&](Sizes s, double* entries, double* tau, double* work, int lwork, int* info) {
          const std::array layout{1, context, s.rows, s.columns, block, block, 0, 0, s.stride};
          const int first = 1;
          pdgeqrf_(&s.rows, &s.columns, entries, &first, &first, layout.data(), tau, work, &lwork,
                   info);
        });
  }

  void print() const {
    if (ranks_.is_root()) std::printf("%g %g\n", best_seconds_, worst_error_);
  }

 private:
  struct Sizes {
    int rows, columns, stride;
  };

  static Sizes sizes_of(const DistributedMatrix& a) {
    return {static_cast<int>(a.rows().size), static_cast<int>(a.columns().size),
            static_cast<int>(a.local().stride)};
  }

  template <class Routine>
  void with_workspace(const DistributedMatrix& a, const Routine& routine) {
    std::vector<double> tau(a.columns().size);
    double wanted = 0;
    int ignored = 0;
    routine(sizes_of(a), a.local().data, tau.data(), &wanted, -1, &ignored);
    std::vector<double> work(static_cast<std::size_t>(wanted) + 1);
    time(a, [&](Sizes sizes, double* entries, int* info) {
      routine(sizes, entries, tau.data(), work.data(), static_cast<int>(work.size()), info);
    });
  }

  /// At least twice, as the first run starts threads and touches the workspace.
  template <class Routine>
  void time(const DistributedMatrix& a, const Routine& routine) {
    const DistributedMatrix factors = a.zeros(a.rows().size, a.columns().size);
    int info = 0;
    double total = 0;
    for (int round = 0; round < 2 || (round < 100 && total < 0.15); ++round) {
      copy(a.local(), factors.local());
      ranks_.barrier();
      const Stopwatch watch;
      routine(sizes_of(factors), factors.local().data, &info);
      const double seconds = ranks_.allreduce_value(watch.seconds(), Reduction::max);
      best_seconds_ = std::min(best_seconds_, seconds);
      total += seconds;
    }
    keep_upper(factors.view());
    const double error = std::abs(length_of_image(factors.view()) / length_of_image(a.view()) - 1);
    worst_error_ = info != 0 || std::isnan(error) ? HUGE_VAL : std::max(worst_error_, error);
  }

  Communicator& ranks_;
  double best_seconds_ = HUGE_VAL;
  double worst_error_ = 0;
};

void time_routine(const std::string& routine, const std::string& matrix, Communicator& ranks) {
  Timer timer(ranks);
  if (routine == "pdgeqrf") {
    for (const GridShape shape : {GridShape{1, ranks.size()}, GridShape{ranks.size(), 1}}) {
      for (const int block : {16, 32, 64}) timer.pdgeqrf(load(matrix, ranks, shape, block));
    }
  } else if (const DistributedMatrix a = load(matrix, ranks, {}, 1); routine == "dgeqrf") {
    timer.dgeqrf(a);
  } else {
    for (const int block : {32, 64, 128}) timer.dgeqrt(a, block);
    timer.dlatsqr(a, 4, 1024);
    timer.dlatsqr(a, 32, 8192);
  }
  timer.print();
}

}  // namespace
}  // namespace tercet::qr

// NOLINTNEXTLINE(bugprone-exception-escape): see handle_uncaught()
int main(int count, char** words) {
  if (count != 3) return 2;
  tercet::handle_uncaught("qr_timer");
  tercet::Launch launch;
  tercet::qr::time_routine(words[1], words[2], launch.ranks());
}
