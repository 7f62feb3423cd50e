// X U = A for a tall A, in place. With D the diagonal of U, it solves Y (D⁻¹U) = A and stores
// X = Y D⁻¹, which keeps the divisions out of the chain of dependent operations.

#include "qr/kernels/kernels.hpp"
#include "qr/kernels/scratch.hpp"
#include "qr/kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/kernels/substitution_kernel.cpp"
#include <hwy/foreach_target.h>

#include "qr/kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::qr::kernels::HWY_NAMESPACE {

/// -D⁻¹U above the diagonal, and D⁻¹ on it.
void prepare_multipliers(ConstView upper, View multipliers, double* HWY_RESTRICT reciprocals) {
  for (Index j = 0; j < upper.columns; ++j) {
    for (Index i = 0; i < j; ++i) multipliers(i, j) = -upper(i, j) * reciprocals[i];
    multipliers(j, j) = reciprocals[j] = 1 / upper(j, j);
  }
}

/// Solves for kColumns columns of `a` from `first` on. `strips` holds Y's earlier columns, packed,
/// and gains these. The rows of `a` are a multiple of kTileRows.
template <int kColumns>
HWY_NOINLINE void substitute_strip(View a, Index first, ConstView multipliers,
                                   double* HWY_RESTRICT strips, ConstView upcoming) {
  const ConstView diagonal =
      multipliers.block({first, first + kColumns}, {first, first + kColumns});
  for (Index i = 0; i < a.rows; i += kTileRows) {
    fetch_tile(upcoming.data + i, upcoming.stride, upcoming.columns);
    double* strip = strips + i * a.columns;
    double* corner = &a(i, first);
    Tile<kTileVectors, kColumns> tile;
    tile.clear();
    tile.template add_terms<kTileColumns>(strip, &multipliers(0, first), multipliers.stride, first,
                                          [](Index) {});
    tile.for_each([&](int j, int v) HWY_ATTR {
      double* place = corner + j * a.stride + v * kLanes;
      Vector y = hn::Add(tile.sums[j][v], hn::LoadU(kDoubles, place));
#pragma GCC unroll 8
      for (int k = 0; k < j; ++k) {
        y = hn::MulAdd(tile.sums[k][v], hn::Set(kDoubles, diagonal(k, j)), y);
      }
      tile.sums[j][v] = y;
      hn::Store(y, kDoubles, strip + (first + j) * kTileRows + v * kLanes);
      hn::StoreU(hn::Mul(y, hn::Set(kDoubles, diagonal(j, j))), kDoubles, place);
    });
  }
}

/// Solves a chunk of rows while fetching the next, each strip a part in proportion to its work.
void substitute_chunk(View a, ConstView multipliers, double* strips, ConstView next) {
  const auto fetched_before = [&](Index j) { return next.empty() ? 0 : j * j / a.columns; };
  for (Index j = 0, end = 0; j < a.columns; j = end) {
    end = j + (j == 0 ? (a.columns - 1) % kTileColumns + 1 : kTileColumns);
    with_constant<kTileColumns>(end - j, [&](auto columns) HWY_ATTR {
      substitute_strip<columns>(a, j, multipliers, strips,
                                next.column_block({fetched_before(j), fetched_before(end)}));
    });
  }
}

void substitute(View a, ConstView upper) {
  const Index width = a.columns;
  const Index step = chunk_rows(width, kTileRows);
  double* strips = scratch((step + kTileRows + width) * width);
  const View padded{strips + step * width, kTileRows, width, kTileRows};
  const View multipliers{padded.data + kTileRows * width, width, width, width};
  prepare_multipliers(upper, multipliers, strips);

  const Index whole = a.rows / kTileRows * kTileRows;
  for (Index top = 0; top < whole; top += step) {
    const Index end = std::min(whole, top + step);
    substitute_chunk(a.row_block({top, end}), multipliers, strips,
                     a.row_block({end, std::min(whole, end + step)}));
  }
  if (whole == a.rows) return;
  fill(padded, 0);
  copy(a.rows_from(whole), padded);
  substitute_chunk(padded, multipliers, strips, {});
  copy(padded.row_block({0, a.rows - whole}), a.rows_from(whole));
}

}  // namespace tercet::qr::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::qr::kernels {

HWY_EXPORT(substitute);

void solve_right(View a, ConstView upper) {
  if (!a.empty()) HWY_DYNAMIC_DISPATCH(substitute)(a, upper);
}

}  // namespace tercet::qr::kernels
#endif
