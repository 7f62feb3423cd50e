#pragma once

#include <cstddef>
#include <vector>

namespace tercet::model {

using Column = std::vector<double>;

struct ChosenTerm {
  std::size_t candidate;
  double coefficient;  // positive
};

/// Explains `observed` as a positive sum of a few `candidates`, by least squares of the errors
/// divided by `scales`. A term is added only if it clearly improves the prediction of observations
/// that are left out; of equally good candidates, the earlier is taken.
std::vector<ChosenTerm> choose_terms(std::vector<Column> candidates, Column observed,
                                     const Column& scales);

}  // namespace tercet::model
