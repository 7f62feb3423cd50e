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

/// The columns solved together from `first` on. The odd few come first, where the work is least.
Index strip_end(Index first, Index width) {
  return first + (first == 0 ? (width - 1) % tile_width + 1 : tile_width);
}

/// For each strip in turn, its rows down to the diagonal: -D⁻¹U above the diagonal and D⁻¹ on it.
void pack_multipliers(ConstView upper, double* HWY_RESTRICT packed,
                      double* HWY_RESTRICT reciprocals) {
  for (Index j = 0; j < upper.columns; ++j) reciprocals[j] = 1 / upper(j, j);
  for (Index first = 0, end = 0; first < upper.columns; first = end) {
    end = strip_end(first, upper.columns);
    for (Index j = first; j < end; ++j) {
      double* column = packed + j - first;
      for (Index i = 0; i < j; ++i) column[i * tile_width] = -upper(i, j) * reciprocals[i];
      column[j * tile_width] = reciprocals[j];
    }
    packed += end * tile_width;
  }
}

/// Solves for Columns columns of `a` from `first` on. `strips` holds Y's earlier columns, packed,
/// and gains these. The rows of `a` are a multiple of tile_height.
template <int Columns>
HWY_NOINLINE void substitute_strip(View a, Index first, const double* multipliers, double* strips,
                                   ConstView upcoming) {
  for (Index i = 0; i < a.rows; i += tile_height) {
    fetch_tile(upcoming.data + i, upcoming.stride, upcoming.columns);
    double* strip = strips + i * a.columns;
    double* corner = &a(i, first);
    const double* row = multipliers;
    Tile<tile_vectors, Columns> tile;
    tile.load(corner, a.stride);
#pragma GCC unroll 1
    for (Index k = 0; k < first; ++k, strip += tile_height, row += tile_width) {
      tile.add_term(strip, row, 1);
    }
    for_constants<Columns, Columns>([&](int k, int j) HWY_ATTR {
      if (j < k) return;
      const Vector multiplier = hn::Set(doubles, row[k * tile_width + j]);
      for_constants<1, tile_vectors>([&](int, int v) HWY_ATTR {
        const Vector y = tile.sums[k][v];
        if (j > k) {
          tile.sums[j][v] = hn::MulAdd(y, multiplier, tile.sums[j][v]);
          return;
        }
        hn::Store(y, doubles, strip + k * tile_height + v * lanes);
        hn::StoreU(hn::Mul(y, multiplier), doubles, corner + k * a.stride + v * lanes);
      });
    });
  }
}

/// Solves a chunk of rows while fetching the next, each strip a part in proportion to its work.
void substitute_chunk(View a, const double* multipliers, double* strips, ConstView next) {
  const auto fetched_before = [&](Index j) {
    return next.empty() ? 0 : j * (j + 8) / (a.columns + 8);
  };
  for (Index j = 0, end = 0; j < a.columns; j = end, multipliers += end * tile_width) {
    end = strip_end(j, a.columns);
    with_constant<tile_width>(end - j, [&](auto columns) HWY_ATTR {
      substitute_strip<columns>(a, j, multipliers, strips,
                                next.column_block({fetched_before(j), fetched_before(end)}));
    });
  }
}

void substitute(View a, ConstView upper) {
  const Index width = a.columns;
  const Index step = chunk_rows(width, tile_height);
  double* strips = scratch((step + tile_height + width + tile_width) * width);
  const View padded{strips + step * width, tile_height, width, tile_height};
  double* multipliers = padded.data + tile_height * width;
  pack_multipliers(upper, multipliers, strips);

  const Index whole = a.rows / tile_height * tile_height;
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
