#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "lp/model.hpp"

namespace tercet::lp {

/// The lines (rows or columns) of a matrix in single precision, in slices of `width` lines whose
/// entries are interleaved, so that each vector lane takes one line's inner product. Lines are
/// sorted by length first, so that little of a slice is padding.
struct SlicedMatrix {
  static constexpr Index width = 16;

  static Index padded(Index lines) { return (lines + width - 1) / width * width; }

  /// Lays out zero entries for lines of these lengths, longest first.
  void shape(std::span<const Index> lengths);

  /// Where a line's first entry goes.
  [[nodiscard]] std::size_t first_entry(Index line) const {
    return start[line / width] + line % width;
  }

  /// Writes a line's entry at `end`, and moves that on.
  void append(std::size_t& end, Index other_line, float entry) {
    index[end] = other_line;
    value[end] = entry;
    end += width;
  }

  std::vector<std::size_t> start;  ///< By slice.
  std::vector<Index> index;
  std::vector<float> value;
};

/// One side, primal or dual, of the first-order iteration; by line of `matrix`.
struct SaddleSide {
  SlicedMatrix matrix;
  std::vector<float> cost;  ///< Columns only.
  std::vector<float> lower;
  std::vector<float> upper;
  std::vector<float> point;
  std::vector<float> reflected;
  std::vector<float> anchor;
  std::vector<float> stepped;  ///< The plain step from the last measured point.
};

struct SaddleStep {
  float size;
  float anchor_weight;
  bool measured;  ///< Whether to keep `stepped` and return its squared distance from `point`.
};

/// x' = clamp(x - size (c - A' y)), then x = a blend of 2 x' - x and the anchor.
double primal_step(SaddleSide& columns, const SaddleSide& rows, SaddleStep step);
/// y' = prox(y - size A (2 x' - x)), then y = a blend of 2 y' - y and the anchor.
double dual_step(SaddleSide& rows, const SaddleSide& columns, SaddleStep step);

}  // namespace tercet::lp
