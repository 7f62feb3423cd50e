// The register tile that the products and the triangular solve share, once for each vector target.

#if defined(TERCET_QR_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_QR_TILE_INL
#undef TERCET_QR_TILE_INL
#else
#define TERCET_QR_TILE_INL
#endif

#include <hwy/highway.h>

#include <utility>

#include "qr/matrix/view.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::qr::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
using Vector = hn::Vec<Doubles>;

inline constexpr Doubles doubles;
inline constexpr Index lanes = static_cast<Index>(hn::MaxLanes(doubles));
inline constexpr Index line_doubles = 8;

// The sums fill three quarters of the registers, of which x86 before AVX-512 has 16, others 32.
inline constexpr int tile_vectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 2 : 4;
inline constexpr int tile_width = 6;
inline constexpr Index tile_height = tile_vectors * lanes;

HWY_INLINE void fetch(const double* address) { __builtin_prefetch(address, 0, 2); }

/// Fetches a tile's height of each of `columns` columns.
HWY_INLINE void fetch_tile(const double* corner, Index stride, Index columns) {
  for (Index j = 0; j < columns; ++j, corner += stride) {
    for (Index i = 0; i < tile_height; i += line_doubles) fetch(corner + i);
  }
}

/// Calls body with `count`, which is from 1 to Most, as a compile-time constant.
template <int Most, class Body>
HWY_INLINE void with_constant(Index count, const Body& body) {
  if constexpr (Most > 1) {
    if (count < Most) return with_constant<Most - 1>(count, body);
  }
  body(std::integral_constant<int, Most>{});
}

/// The width of the next strip when `left` columns remain. The last two share what is left, since
/// a tile of one or two columns has too few sums to hide the latency of a multiply-add.
HWY_INLINE Index strip_width(Index left, Index widest = tile_width) {
  if (left <= widest) return left;
  return left < 2 * widest ? (left + 1) / 2 : widest;
}

/// Hands out columns that will be needed soon, one for each tile to fetch while it works.
struct FetchQueue {
  ConstView columns;
  const double* already_here;

  HWY_INLINE const double* pop() {
    if (columns.empty()) return already_here;
    --columns.columns;
    return std::exchange(columns.data, columns.data + columns.stride);
  }
};

/// Calls body(outer, inner) in two loops that are unrolled, so that arrays stay in registers.
template <int Outer, int Inner, class Body>
HWY_INLINE void for_constants(const Body& body) {
#pragma GCC unroll 8
  for (int outer = 0; outer < Outer; ++outer) {
#pragma GCC unroll 8
    for (int inner = 0; inner < Inner; ++inner) body(outer, inner);
  }
}

/// A block of a product, summed in registers. The left factor is a packed strip: tile_height rows,
/// one column after another. The right factor is read where it lies.
template <int Vectors, int Columns>
struct Tile {
  Vector sums[Columns][Vectors];

  template <class Body>
  HWY_INLINE static void for_each(const Body& body) {
    for_constants<Columns, Vectors>(body);
  }

  HWY_INLINE void clear() {
    for_each([&](int j, int v) HWY_ATTR { sums[j][v] = hn::Zero(doubles); });
  }

  HWY_INLINE void load(const double* c, Index stride) {
    for_each([&](int j, int v)
                 HWY_ATTR { sums[j][v] = hn::LoadU(doubles, c + j * stride + v * lanes); });
  }

  HWY_INLINE void add_term(const double* strip, const double* b, Index stride) {
    for_each([&](int j, int v) HWY_ATTR {
      sums[j][v] = hn::MulAdd(hn::Load(doubles, strip + v * lanes), hn::Set(doubles, b[j * stride]),
                              sums[j][v]);
    });
  }

  /// Adds `count` terms, calling beside(k) with the kth. The loop stays rolled: unrolled, compilers
  /// move the sums between registers and to the stack, which costs a tenth of the speed.
  template <class Hook>
  HWY_INLINE void add_terms(const double* strip, const double* b, Index stride, Index count,
                            const Hook& beside) {
#pragma GCC unroll 1
    for (Index k = 0; k < count; ++k, strip += tile_height) {
      beside(k);
      add_term(strip, b + k, stride);
    }
  }

  HWY_INLINE void add_to(double* c, Index stride) const {
    for_each([&](int j, int v) HWY_ATTR {
      double* place = c + j * stride + v * lanes;
      hn::StoreU(hn::Add(sums[j][v], hn::LoadU(doubles, place)), doubles, place);
    });
  }
};

}  // namespace tercet::qr::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
