#include "qr/matrix/distributed.hpp"

#include <cstdlib>
#include <numeric>

#include "core/huge_pages.hpp"
#include "parallel/agreement.hpp"
#include "qr/matrix/for_columns.hpp"

namespace tercet::qr {
namespace {

/// Long columns start on cache lines, and not a multiple of 2 KiB apart, which would put the
/// columns of a tile in the same cache sets.
Index padded_stride(Index rows) {
  if (rows < 256) return std::max<Index>(rows, 1);
  const Index stride = round_up(rows, 8);
  return stride % 256 == 0 ? stride + 8 : stride;
}

/// Calls body(piece of `whole`, piece of the local part) for each of this rank's blocks.
template <class Whole, class Body>
void for_my_blocks(Whole whole, const DistributedView& matrix, const Body& body) {
  matrix.columns.for_my_runs({0, whole.columns}, [&](Range columns, Range local_columns) {
    matrix.rows.for_my_runs({0, whole.rows}, [&](Range rows, Range local_rows) {
      body(whole.block(rows, columns), matrix.local.block(local_rows, local_columns));
    });
  });
}

}  // namespace

Pages::Pages(Index doubles) {
  constexpr std::size_t line_bytes = 64;
  const auto bytes = static_cast<std::size_t>(doubles) * sizeof(double);
  std::size_t space = bytes + line_bytes;
  void* start = std::calloc(space, 1);
  if (start == nullptr) throw std::bad_alloc();
  block_.reset(start);
  prefer_huge_pages(start, space);
  values_ = static_cast<double*>(std::align(line_bytes, bytes, start, space));
}

void Pages::Free::operator()(void* block) const { std::free(block); }

DistributedMatrix::DistributedMatrix(const Grid& grid, Index rows, Index columns, Index block)
    : grid_(grid),
      rows_{rows, block, grid.down().size(), grid.down().rank()},
      columns_{columns, block, grid.across().size(), grid.across().rank()} {
  local_ = {nullptr, rows_.local_size(), columns_.local_size(), padded_stride(rows_.local_size())};
  agreed(grid.all(), [&] { pages_ = Pages(local_.stride * local_.columns); });
  local_.data = pages_.data();
}

DistributedMatrix DistributedMatrix::clone(int threads) const {
  DistributedMatrix result = zeros(rows_.size, columns_.size);
  for_columns(local_, threads, [&](Index j) {
    std::ranges::copy(local_.column(j), result.local_.column(j).begin());
  });
  return result;
}

DistributedMatrix DistributedMatrix::select_columns(std::span<const Index> columns) const {
  constexpr Index entries_at_once = Index{1} << 19;
  const Index step = ceiling_divide(entries_at_once, std::max<Index>(1, rows_.size));
  DistributedMatrix result = zeros(rows_.size, std::ssize(columns));
  for (Index first = 0; first < std::ssize(columns); first += step) {
    const Range some{first, std::min<Index>(std::ssize(columns), first + step)};
    const Matrix shared = shared_columns(view(), columns.subspan(first, some.size()));
    const DistributedView part = result.view().block({0, rows_.size}, some);
    keep_mine(shared, {part.local, {part.local.rows}, part.columns});
  }
  return result;
}

DistributedMatrix DistributedMatrix::transposed() const {
  DistributedMatrix result(grid_.transposed(), columns_.size, rows_.size, rows_.block);
  transpose(local_, result.local_);
  return result;
}

Matrix my_rows(ConstView whole, const Axis& axis) {
  Matrix mine(axis.local_size(), whole.columns);
  keep_mine(whole, {mine, axis, {whole.columns}});
  return mine;
}

Matrix all_rows(ConstView mine, const Axis& axis, Communicator& ranks) {
  Matrix whole(axis.size, mine.columns);
  axis.for_my_runs({0, axis.size}, [&](Range rows, Range local_rows) {
    copy(mine.row_block(local_rows), whole.view().row_block(rows));
  });
  sum_over(ranks, whole);
  return whole;
}

Matrix gathered(const DistributedView& matrix) {
  Matrix whole(matrix.rows.size, matrix.columns.size);
  place_mine(matrix, whole);
  sum_over(matrix.grid->all(), whole);
  return whole;
}

void place_mine(const DistributedView& matrix, View whole) {
  for_my_blocks(whole, matrix, [](View place, View mine) { copy(mine, place); });
}

void keep_mine(ConstView whole, const DistributedView& matrix) {
  for_my_blocks(whole, matrix, [](ConstView piece, View mine) { copy(piece, mine); });
}

void keep_upper(const DistributedView& matrix) {
  for (Index j = 0; j < matrix.local.columns; ++j) {
    const Index below = std::min(matrix.rows.size, matrix.columns.global(j) + 1);
    std::ranges::fill(matrix.local.column(j).subspan(matrix.rows.local(below)), 0);
  }
}

Matrix reduce_columns(const DistributedView& matrix, Reduction reduction, int threads,
                      const std::function<double(std::span<const double>)>& f) {
  Matrix mine(matrix.local.columns, 1);
  for_columns(matrix.local, threads, [&](Index j) { mine(j, 0) = f(matrix.local.column(j)); });
  matrix.grid->down().allreduce(mine.values(), reduction);
  return all_rows(mine, matrix.columns, matrix.grid->across());
}

Matrix shared_columns(const DistributedView& matrix, Range columns) {
  std::vector<Index> list(columns.size());
  std::iota(list.begin(), list.end(), columns.begin);
  return shared_columns(matrix, list);
}

Matrix shared_columns(const DistributedView& matrix, std::span<const Index> columns) {
  Matrix result(matrix.local.rows, std::ssize(columns));
  for (Index j = 0; j < result.columns(); ++j) {
    if (!matrix.columns.owns(columns[j])) continue;
    std::ranges::copy(matrix.local.column(matrix.columns.local(columns[j])),
                      result.view().column(j).begin());
  }
  sum_over(matrix.grid->across(), result);
  return result;
}

}  // namespace tercet::qr
