// The Gram matrix of a narrow panel, as dot products with the vector lanes running down the
// columns. Nothing is packed, which at this width would cost a third as much as the arithmetic.

#include "qr/kernels/kernels.hpp"
#include "qr/kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/kernels/gram_kernel.cpp"
#include <hwy/foreach_target.h>

#include "qr/kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::qr::kernels::HWY_NAMESPACE {

// A tile's columns stay in the first-level cache while its rows run over all the earlier ones.
constexpr int dot_columns = 4;
constexpr int dot_rows = tile_vectors * tile_width / dot_columns;

/// Adds a tile of aᵀ a, while fetching the column `upcoming`.
template <int Rows, int Columns>
HWY_NOINLINE void add_dot_tile(const ConstView& a, Index first_row, Index first_column,
                               const View& gram, const double* upcoming) {
  Vector sums[Columns][Rows];
  for_constants<Columns, Rows>([&](int j, int i) HWY_ATTR { sums[j][i] = hn::Zero(doubles); });
  const Index stride = a.stride;
  const double* left = &a(0, first_row);
  const double* right = &a(0, first_column);
#pragma GCC unroll 1
  for (Index k = 0, rows = a.rows; k < rows; k += lanes) {
    fetch(upcoming + k);
    for_constants<Columns, Rows>([&](int j, int i) HWY_ATTR {
      sums[j][i] = hn::MulAdd(hn::LoadU(doubles, left + i * stride + k),
                              hn::LoadU(doubles, right + j * stride + k), sums[j][i]);
    });
  }
  for_constants<Columns, Rows>([&](int j, int i) HWY_ATTR {
    gram(first_row + i, first_column + j) += hn::GetLane(hn::SumOfLanes(doubles, sums[j][i]));
  });
}

void add_chunk_dots(ConstView chunk, View gram, FetchQueue queue) {
  for (Index j = 0, end = 0; j < chunk.columns; j = end) {
    end = j + (j == 0 ? (chunk.columns - 1) % dot_columns + 1 : dot_columns);
    for (Index i = 0, height = 0; i < end; i += height) {
      height = strip_width(end - i, dot_rows);
      with_constant<dot_columns>(end - j, [&](auto columns) HWY_ATTR {
        with_constant<dot_rows>(height, [&](auto rows) HWY_ATTR {
          add_dot_tile<rows, columns>(chunk, i, j, gram, queue.pop());
        });
      });
    }
  }
}

void narrow_gram(ConstView a, View gram) {
  constexpr Index rows_a_chunk = 64 * lanes;
  const Index whole = a.rows / lanes * lanes;
  for (Index top = 0; top < whole; top += rows_a_chunk) {
    const Index end = std::min(whole, top + rows_a_chunk);
    add_chunk_dots(a.row_block({top, end}), gram,
                   {a.row_block({end, std::min(whole, end + rows_a_chunk)}), &a(top, 0)});
  }
  for (Index j = 0; j < a.columns; ++j) {
    for (Index i = 0; i <= j; ++i) {
      for (Index k = whole; k < a.rows; ++k) gram(i, j) += a(k, i) * a(k, j);
    }
  }
}

}  // namespace tercet::qr::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::qr::kernels {

HWY_EXPORT(narrow_gram);

void add_narrow_gram(ConstView a, View gram) { HWY_DYNAMIC_DISPATCH(narrow_gram)(a, gram); }

}  // namespace tercet::qr::kernels
#endif
