#include <mpi.h>
#include <omp.h>

#include <cstdlib>
#include <exception>

#include "mpi/mpi_communicator.hpp"
#include "qr/drop_in.hpp"

extern "C" {
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinfo(int context, int* rows, int* columns, int* my_row, int* my_column);
MPI_Comm Cblacs2sys_handle(int handle);
void chk1mat_(const int* m, const int* m_position, const int* n, const int* n_position,
              const int* ia, const int* ja, const int* descriptor, const int* position, int* info);
void pchk1mat_(const int* m, const int* m_position, const int* n, const int* n_position,
               const int* ia, const int* ja, const int* descriptor, const int* position,
               const int* extras, const int* extra_values, const int* extra_positions, int* info);
void pxerbla_(const int* context, const char* routine, const int* argument, std::size_t length);
}

namespace {

using namespace tercet::qr;

/// ScaLAPACK's array descriptor.
struct Descriptor {
  int type, context, rows, columns, row_block, column_block, first_row_rank, first_column_rank;
  int stride;
};

/// This process's place in a BLACS grid, whose size is -1 if the context is not valid.
struct Place {
  explicit Place(int context) { Cblacs_gridinfo(context, &rows, &columns, &row, &column); }
  int rows = -1, columns = -1, row = -1, column = -1;
};

int forget_grid(MPI_Comm /*ranks*/, int /*key*/, void* grid, void* /*state*/) {
  delete static_cast<Grid*>(grid);
  return MPI_SUCCESS;
}

/// Collective. Splitting communicators takes longer than a small factorisation, so the grid stays
/// attached to the context's own communicator until BLACS frees that.
const Grid& grid_of(int context, const Place& place) {
  static const int key = [] {
    int created = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_grid, &created, nullptr);
    return created;
  }();
  constexpr int system_handle_of_context = 10;
  int handle = 0;
  Cblacs_get(context, system_handle_of_context, &handle);
  MPI_Comm ranks = Cblacs2sys_handle(handle);
  Grid* grid = nullptr;
  int found = 0;
  MPI_Comm_get_attr(ranks, key, static_cast<void*>(&grid), &found);
  if (found == 0) {
    grid = new Grid(*tercet::communicator_over(ranks), place.row, place.column);
    MPI_Comm_set_attr(ranks, key, grid);
  }
  return *grid;
}

/// One call's matrix: m x n entries from row ia and column ja, which count from 1.
struct Call {
  int m, n, ia, ja;
  const int* descriptor;

  Descriptor layout() const {
    const int* d = descriptor;
    return {d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7], d[8]};
  }
  Range rows() const { return {ia - 1, Index{ia} - 1 + m}; }
  Range columns() const { return {ja - 1, Index{ja} - 1 + n}; }
};

DistributedView whole_array(double* a, const Descriptor& layout, const Place& place) {
  const Axis rows{layout.rows, layout.row_block, place.rows, place.row,
                  Index{layout.first_row_rank} * layout.row_block};
  const Axis columns{layout.columns, layout.column_block, place.columns, place.column,
                     Index{layout.first_column_rank} * layout.column_block};
  return {{a, rows.local_size(), columns.local_size(), layout.stride}, rows, columns};
}

/// The original's NB (Mp0 + Nq0 + NB). Callers reuse the answer to a query for other routines.
Index least_workspace(const Call& call, const Place& place) {
  const DistributedView whole = whole_array(nullptr, call.layout(), place);
  const auto from_block_start = [](const Axis& axis, Range range) {
    return axis.local({range.begin / axis.block * axis.block, range.end}).size();
  };
  return whole.columns.block * (from_block_start(whole.rows, call.rows()) + whole.columns.block +
                                from_block_start(whole.columns, call.columns()));
}

/// Collective. ScaLAPACK's `info` for the arguments, through its own checks.
int check_arguments(const Call& call, const Place& place, double* work, int lwork) {
  constexpr int m_position = 1, n_position = 2, descriptor_position = 6, lwork_position = 9,
                context_entry = 2, extras = 1;
  if (place.rows == -1) return -(100 * descriptor_position + context_entry);
  const auto& [m, n, ia, ja, descriptor] = call;
  int info = 0;
  chk1mat_(&m, &m_position, &n, &n_position, &ia, &ja, descriptor, &descriptor_position, &info);
  if (info == 0) {
    const Index least = least_workspace(call, place);
    work[0] = static_cast<double>(least);
    if (lwork != -1 && lwork < least) info = -lwork_position;
  }
  const int is_query = lwork == -1 ? -1 : 1;
  pchk1mat_(&m, &m_position, &n, &n_position, &ia, &ja, descriptor, &descriptor_position, &extras,
            &is_query, &lwork_position, &info);
  return info;
}

/// Programs written for ScaLAPACK put a rank on each core, so threads are used only on request.
int requested_threads() {
  const bool asked = std::getenv("OMP_NUM_THREADS") != nullptr && omp_in_parallel() == 0;
  return asked ? omp_get_max_threads() : 1;
}

}  // namespace

/// ScaLAPACK's pdgeqrf.
extern "C" [[gnu::visibility("default")]] void pdgeqrf_(const int* m, const int* n, double* a,
                                                        const int* ia, const int* ja,
                                                        const int* descriptor, double* tau,
                                                        double* work, const int* lwork, int* info) {
  const Call call{*m, *n, *ia, *ja, descriptor};
  const Descriptor layout = call.layout();
  const Place place(layout.context);
  *info = check_arguments(call, place, work, *lwork);
  if (*info != 0) {
    const int argument = -*info;
    return pxerbla_(&layout.context, "PDGEQRF", &argument, 7);
  }
  if (*lwork == -1 || *m == 0 || *n == 0) return;
  try {
    DistributedView whole = whole_array(a, layout, place);
    whole.grid = &grid_of(layout.context, place);
    factor_as_lapack(whole.block(call.rows(), call.columns()),
                     tau + whole.columns.local(call.columns().begin), requested_threads());
  } catch (const std::exception&) {
    *info = info_out_of_memory;
  }
}
