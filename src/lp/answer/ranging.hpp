#pragma once

#include <optional>
#include <vector>

#include "core/deadline.hpp"
#include "lp/interval.hpp"

namespace tercet::lp {

/// How far one number of the model may move while an optimal basis stays optimal.
struct Ranges {
  std::vector<Interval> costs;
  /// For the bound that a column or row rests on; if it is basic, for its nearer finite bound.
  /// Equal bounds move together.
  std::vector<Interval> column_bounds;
  std::vector<Interval> row_bounds;
};

/// Nothing if the deadline passes first. Throws a RunError if the basis is singular.
std::optional<Ranges> sensitivity_ranges(const Model& model, const Solution& optimum,
                                         const Deadline& deadline);

}  // namespace tercet::lp
