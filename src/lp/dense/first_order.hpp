#pragma once

#include <optional>
#include <vector>

#include "lp/dense/dense_model.hpp"
#include "lp/simplex/simplex.hpp"

namespace tercet::lp::dense {

/// An opinion on each variable, columns first and then rows.
struct Guess {
  std::vector<double> score;      ///< Positive if it should be basic; larger when surer.
  std::vector<BasisStatus> rest;  ///< Where it should be if it is not.
  int steps = 0;                  ///< That this run took to form it.
};

/// The first-order method between two epochs; with no steps, it has not begun.
struct GradientPoint {
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> activity;
  double step = 0;
  double weight = 0;
  int steps = 0;
};

/// Collective. Guesses the optimal basis from a rough solution by the primal-dual hybrid gradient
/// method. A step costs less than a pivot, and a hundred or two leave the simplex few pivots to do.
/// It goes on from `saved`, and gives nothing if it has to stop.
std::optional<Guess> guess_basis(DenseModel& model, const GradientPoint& saved,
                                 const SimplexOptions& options, Saver& saver, Communicator& ranks);

}  // namespace tercet::lp::dense
