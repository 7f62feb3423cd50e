// Calls each engine once. Usage: mpirun -n RANKS example DATABASE READS HITS

#include <cmath>
#include <cstdio>
#include <tercet/lp.hpp>
#include <tercet/qr.hpp>
#include <tercet/search.hpp>

namespace api = tercet::api;

namespace {

void run_engines(int rank, const api::Search& request) {
  const api::SearchCounts counts = api::search(MPI_COMM_WORLD, request);

  // Each rank has two points of the line y = 1 + 2 t.
  const double t = 2.0 * rank;
  const std::vector<double> a{1, t, 1, t + 1};
  const std::vector<double> y{1 + 2 * t, 3 + 2 * t};
  const api::LeastSquares line = api::least_squares(MPI_COMM_WORLD, {a, 2}, {y, 1});

  // Maximise 3 x + 2 y with x + y <= 4, 0 <= x <= 3 and y >= 0.
  const api::LpAnswer plan = api::solve_lp(MPI_COMM_WORLD, {.maximise = true,
                                                            .cost = {3, 2},
                                                            .column_lower = {0, 0},
                                                            .column_upper = {3, HUGE_VAL},
                                                            .row_lower = {-HUGE_VAL},
                                                            .row_upper = {4},
                                                            .column_start = {0, 1, 2},
                                                            .entry_row = {0, 0},
                                                            .entry_value = {1, 1}});
  if (rank != 0) return;
  std::printf("%ld queries; y = %g + %g t; objective %g\n", counts.queries, line.x[0], line.x[1],
              plan.objective);
}

}  // namespace

int main(int count, char** words) {
  if (count != 4) return 2;
  int level = 0;
  int rank = 0;
  MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int code = 0;
  try {
    run_engines(rank, {.database = words[1], .query_files = {words[2]}, .output = words[3]});
  } catch (const api::Error& error) {
    if (rank == 0) std::fprintf(stderr, "%s\n", error.what());
    code = error.code();
  }
  MPI_Finalize();
  return code;
}
