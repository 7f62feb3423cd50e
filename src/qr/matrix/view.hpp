#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace tercet::qr {

using Index = std::int64_t;

constexpr Index ceiling_divide(Index value, Index step) { return (value + step - 1) / step; }
constexpr Index round_up(Index value, Index step) { return ceiling_divide(value, step) * step; }

/// The indices [begin, end).
struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  bool operator==(const Range&) const = default;
};

/// Piece `part` of `size` indices cut into `parts` nearly equal pieces at multiples of `grain`.
inline Range share(Index size, Index part, Index parts, Index grain = 1) {
  const Index grains = ceiling_divide(size, grain);
  const auto cut = [&](Index at) { return std::min(size, grains * at / parts * grain); };
  return {cut(part), cut(part + 1)};
}

/// A column-major rectangle of someone else's memory.
template <class Element>
struct BasicView {
  Element* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index stride = 0;  ///< From one column to the next: LAPACK's leading dimension.

  constexpr Element& operator()(Index row, Index column) const {
    return data[row + column * stride];
  }
  bool empty() const { return rows <= 0 || columns <= 0; }

  std::span<Element> column(Index index) const {
    return {data + index * stride, static_cast<std::size_t>(rows)};
  }
  BasicView block(Range row_range, Range column_range) const {
    return {data + row_range.begin + column_range.begin * stride, row_range.size(),
            column_range.size(), stride};
  }
  BasicView row_block(Range range) const { return block(range, {0, columns}); }
  BasicView column_block(Range range) const { return block({0, rows}, range); }
  BasicView rows_from(Index first) const { return row_block({first, rows}); }

  operator BasicView<const Element>() const requires(!std::is_const_v<Element>) {
    return {data, rows, columns, stride};
  }
};

using View = BasicView<double>;
using ConstView = BasicView<const double>;

inline void copy(ConstView from, View to) {
  for (Index j = 0; j < from.columns; ++j) std::ranges::copy(from.column(j), to.column(j).begin());
}

inline void fill(View to, double value) {
  for (Index j = 0; j < to.columns; ++j) std::ranges::fill(to.column(j), value);
}

/// to += factor * from.
inline void add(double factor, ConstView from, View to) {
  for (Index j = 0; j < from.columns; ++j) {
    for (Index i = 0; i < from.rows; ++i) to(i, j) += factor * from(i, j);
  }
}

/// to = fromᵀ, in bands of rows that keep both sides in the cache.
inline void transpose(ConstView from, View to) {
  constexpr Index band_rows = 16;
  for (Index band = 0; band < from.rows; band += band_rows) {
    const Index end = std::min(from.rows, band + band_rows);
    for (Index j = 0; j < from.columns; ++j) {
      for (Index i = band; i < end; ++i) to(j, i) = from(i, j);
    }
  }
}

/// A contiguous matrix in host memory that starts as zeros.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index columns)
      : values_(static_cast<std::size_t>(rows * columns)), rows_(rows), columns_(columns) {}
  explicit Matrix(ConstView from) : Matrix(from.rows, from.columns) { copy(from, view()); }

  static Matrix identity(Index size) {
    Matrix result(size, size);
    for (Index i = 0; i < size; ++i) result(i, i) = 1;
    return result;
  }

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  double& operator()(Index row, Index column) { return view()(row, column); }
  double operator()(Index row, Index column) const { return view()(row, column); }
  std::span<double> values() { return values_; }
  std::span<const double> values() const { return values_; }
  View view() { return {values_.data(), rows_, columns_, rows_}; }
  ConstView view() const { return {values_.data(), rows_, columns_, rows_}; }
  operator View() & { return view(); }
  operator ConstView() const { return view(); }

 private:
  std::vector<double> values_;
  Index rows_ = 0;
  Index columns_ = 0;
};

inline Matrix transposed(ConstView from) {
  Matrix result(from.columns, from.rows);
  transpose(from, result);
  return result;
}

}  // namespace tercet::qr
