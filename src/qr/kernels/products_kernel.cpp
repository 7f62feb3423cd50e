// Matrix products for the update. Only the narrow left factor is packed, a chunk of rows at a
// time; the trailing matrix is read and written where it lies.

#include "qr/kernels/kernels.hpp"
#include "qr/kernels/scratch.hpp"
#include "qr/kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/kernels/products_kernel.cpp"
#include <hwy/foreach_target.h>

#include "qr/kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::qr::kernels::HWY_NAMESPACE {

/// Writes factor * a as strips of tile_height rows, the last one padded with zeros.
void pack(double factor, ConstView a, double* HWY_RESTRICT strips) {
  const Index whole = a.rows / tile_height * tile_height;
  for (Index i = 0; i < whole; i += tile_height) {
    for (Index j = 0; j < a.columns; ++j, strips += tile_height) {
      for (Index v = 0; v < tile_height; v += lanes) {
        const Vector values = hn::LoadU(doubles, &a(i + v, j));
        hn::Store(hn::Mul(values, hn::Set(doubles, factor)), doubles, strips + v);
      }
    }
  }
  if (whole == a.rows) return;
  std::fill_n(strips, tile_height * a.columns, 0);
  add(factor, a.rows_from(whole), {strips, a.rows - whole, a.columns, tile_height});
}

/// Two neighbouring elements from each of several places `step` apart.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_pairs(Tag tag, const double* from, Index step) {
  constexpr auto pairs = static_cast<Index>(hn::MaxLanes(Tag{})) / 2;
  if constexpr (pairs <= 1) {
    return hn::LoadU(tag, from);
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, load_pairs(half, from + pairs / 2 * step, step),
                   load_pairs(half, from, step));
  }
}

/// Transposes two rows of a vector's worth of columns into a strip.
template <class Tag>
HWY_INLINE void pack_two_rows(Tag tag, const double* from, Index stride, double* to) {
  if constexpr (hn::MaxLanes(Tag{}) == 1) {
    to[0] = from[0];
    to[tile_height] = from[1];
  } else {
    const auto even = load_pairs(tag, from, 2 * stride);
    const auto odd = load_pairs(tag, from + stride, 2 * stride);
    hn::Store(InterleaveLower(tag, even, odd), tag, to);
    hn::Store(InterleaveUpper(tag, even, odd), tag, to + tile_height);
  }
}

/// Writes aᵀ, for an `a` of up to tile_height columns, as one strip padded with zeros.
void pack_transposed_strip(ConstView a, double* HWY_RESTRICT strip) {
  const Index even_rows = a.rows / 2 * 2;
  const Index whole = a.columns / lanes * lanes;
  for (Index j = 0; j < whole; j += lanes) {
    for (Index i = 0; i < even_rows; i += 2) {
      pack_two_rows(doubles, &a(i, j), a.stride, strip + i * tile_height + j);
    }
  }
  for (Index j = 0; j < round_up(a.columns, lanes); ++j) {
    for (Index i = j < whole ? even_rows : 0; i < a.rows; ++i) {
      strip[i * tile_height + j] = j < a.columns ? a(i, j) : 0;
    }
  }
}

void pack_transposed(ConstView a, double* strips) {
  for (Index j = 0; j < a.columns; j += tile_height) {
    pack_transposed_strip(a.column_block({j, std::min(a.columns, j + tile_height)}),
                          strips + j * a.rows);
  }
}

/// c += (packed strips) b, for a few columns of b and c.
struct StripProduct {
  const double* strips;
  ConstView b;
  View c;
  Index diagonal;  ///< Row i of the strips is zero on one side of term i + `diagonal`.
};

/// Runs tiles(vectors, columns, product) on the whole tiles of a product, and then on the rows
/// that are left, through a buffer if they are not whole vectors.
template <class Tiles>
HWY_INLINE void cover(const StripProduct& product, const Tiles& tiles) {
  const auto run = [&](Index vectors, const StripProduct& part) HWY_ATTR {
    with_constant<tile_vectors>(vectors, [&](auto height) HWY_ATTR {
      with_constant<tile_width>(part.c.columns,
                                [&](auto width) HWY_ATTR { tiles(height, width, part); });
    });
  };
  const auto& [strips, b, c, diagonal] = product;
  const Index whole = c.rows / tile_height * tile_height;
  run(tile_vectors, {strips, b, c.row_block({0, whole}), diagonal});
  const View edge = c.rows_from(whole);
  if (edge.rows == 0) return;
  StripProduct rest{strips + whole * b.rows, b, edge, diagonal + whole};
  if (edge.rows % lanes == 0) return run(edge.rows / lanes, rest);
  HWY_ALIGN double buffer[tile_height * tile_width] = {};
  rest.c = {buffer, edge.rows, edge.columns, tile_height};
  run(ceiling_divide(edge.rows, lanes), rest);
  add(1, rest.c, edge);
}

/// Tiles with long sums, which fetch whole columns as they go.
template <int Vectors, int Columns>
HWY_NOINLINE void add_deep_tiles(const StripProduct& product, FetchQueue& queue) {
  const auto [strips, b, c, diagonal] = product;
  for (Index i = 0; i < c.rows; i += tile_height) {
    const double* upcoming = queue.pop();
    const Index first = std::clamp<Index>(i + diagonal, 0, b.rows);
    Tile<Vectors, Columns> tile;
    tile.clear();
    tile.add_terms(strips + i * b.rows + first * tile_height, b.data + first, b.stride,
                   b.rows - first, [&](Index k) { fetch(upcoming + k); });
    tile.add_to(c.data + i, c.stride);
  }
}

/// The place of the strip of `view` that follows the one which ends at column `end` of `rows`.
ConstView strip_after(ConstView view, Range rows, Range next_rows, Index end) {
  if (end == view.columns) return view.block(next_rows, {0, strip_width(view.columns)});
  return view.block(rows, {end, end + strip_width(view.columns - end)});
}

/// c += aᵀ b; with `upper_only`, tiles wholly below the diagonal of c are left out.
void add_transposed(ConstView a, ConstView b, View c, Shape shape, bool upper_only) {
  const Index step = chunk_rows(a.columns, line_doubles);
  double* strips = scratch(step * round_up(a.columns, tile_height));
  for (Index top = 0; top < a.rows; top += step) {
    const Range rows{top, std::min(a.rows, top + step)};
    const Range next_rows{rows.end, std::min(a.rows, rows.end + step)};
    pack_transposed(a.row_block(rows), strips);
    // Fetched any sooner than in the last few strips, the next chunk would be evicted again.
    const Index last_strips = upper_only ? 0 : b.columns - tile_height * tile_width;
    FetchQueue next_chunk{a.row_block(next_rows), strips};
    for (Index j = 0, end = 0; j < b.columns; j = end) {
      end = j + strip_width(b.columns - j);
      FetchQueue next_strip{strip_after(b, rows, next_rows, end), strips};
      FetchQueue& queue =
          end > last_strips && !next_chunk.columns.empty() ? next_chunk : next_strip;
      const Index height = upper_only ? std::min(c.rows, round_up(end, lanes)) : c.rows;
      cover({strips, b.block(rows, {j, end}), c.block({0, height}, {j, end}),
             shape == Shape::lower ? -top : -a.columns},
            [&](auto vectors, auto columns, const StripProduct& part)
                HWY_ATTR { add_deep_tiles<vectors, columns>(part, queue); });
    }
  }
}

/// Tiles with short sums, which each fetch their own rows of the next strip and chunk.
template <int Vectors, int Columns>
HWY_NOINLINE void add_shallow_tiles(const StripProduct& product, const double* next_strip,
                                    const ConstView& next_chunk) {
  const auto [strips, b, c, diagonal] = product;
  for (Index i = 0; i < c.rows; i += tile_height) {
    fetch_tile(next_strip + i, c.stride, tile_width);
    if (i < b.rows) fetch_tile(b.data + Columns * b.stride + i, b.stride, tile_width);
    fetch_tile(next_chunk.data + i, next_chunk.stride, next_chunk.columns);
    Tile<Vectors, Columns> tile;
    tile.clear();
    tile.add_terms(strips + i * b.rows, b.data, b.stride,
                   std::min(b.rows, i + tile_height + diagonal), [](Index) {});
    tile.add_to(c.data + i, c.stride);
  }
}

void add_plain(double factor, ConstView a, ConstView b, View c, Shape shape) {
  const Index step = chunk_rows(a.columns, tile_height);
  double* strips = scratch(step * a.columns);
  for (Index top = 0; top < a.rows; top += step) {
    const Range rows{top, std::min(a.rows, top + step)};
    const Range next_rows{rows.end, std::min(a.rows, rows.end + step)};
    pack(factor, a.row_block(rows), strips);
    // Each of the last columns of c fetches a column or so of the next chunk.
    const Index fetchers = std::min(a.columns, b.columns);
    const auto fetched_before = [&](Index j) {
      return next_rows.empty()
                 ? 0
                 : std::max<Index>(0, j + fetchers - b.columns) * a.columns / fetchers;
    };
    for (Index j = 0, end = 0; j < b.columns; j = end) {
      end = j + strip_width(b.columns - j);
      const double* next_strip = strip_after(c, rows, next_rows, end).data;
      const ConstView next_chunk = a.block(next_rows, {fetched_before(j), fetched_before(end)});
      cover({strips, b.column_block({j, end}), c.block(rows, {j, end}),
             shape == Shape::lower ? top : a.columns},
            [&](auto vectors, auto columns, const StripProduct& part)
                HWY_ATTR { add_shallow_tiles<vectors, columns>(part, next_strip, next_chunk); });
    }
  }
}

Index target_tile_rows() { return tile_height; }

}  // namespace tercet::qr::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::qr::kernels {

HWY_EXPORT(add_plain);
HWY_EXPORT(add_transposed);
HWY_EXPORT(target_tile_rows);

Index tile_rows() { return HWY_DYNAMIC_DISPATCH(target_tile_rows)(); }

void add_product(double factor, ConstView a, ConstView b, View c, Shape shape) {
  if (a.empty() || c.empty()) return;
  if (b.columns == 1) return add_matrix_vector(factor, a, b.data, 1, c.data);
  HWY_DYNAMIC_DISPATCH(add_plain)(factor, a, b, c, shape);
}

void add_transposed_product(ConstView a, ConstView b, View c, Shape shape) {
  if (a.empty() || c.empty()) return;
  if (b.columns == 1) return add_column_dots(1, a, b.data, c.data);
  HWY_DYNAMIC_DISPATCH(add_transposed)(a, b, c, shape, false);
}

void add_gram(ConstView a, View gram) {
  constexpr Index widest_narrow = 48;
  if (a.columns == 1) return add_column_dots(1, a, a.data, gram.data);
  if (a.columns <= widest_narrow) return add_narrow_gram(a, gram);
  HWY_DYNAMIC_DISPATCH(add_transposed)(a, a, gram, Shape::dense, true);
}

}  // namespace tercet::qr::kernels
#endif
