#pragma once

#include <span>
#include <vector>

#include "lp/model.hpp"
#include "lp/simplex/state.hpp"

namespace tercet::lp {

/// A model in scaled computational form. All factors are powers of two, so scaling rounds nothing.
struct ScaledModel {
  explicit ScaledModel(const Model& model);

  [[nodiscard]] Index rows() const { return matrix.rows; }
  [[nodiscard]] Index structurals() const { return matrix.columns() - rows(); }

  SparseMatrix matrix;  ///< [A -I]
  Variables variables;
  std::vector<double> unit;  ///< By variable: the model's value is ours times this.
  double cost_unit = 1;      ///< The model's objective is ours times this.
};

}  // namespace tercet::lp
