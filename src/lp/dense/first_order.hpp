#pragma once

#include <vector>

#include "core/deadline.hpp"
#include "lp/dense/dense_model.hpp"

namespace tercet::lp::dense {

/// An opinion on each variable, columns first and then rows.
struct Guess {
  std::vector<double> score;      ///< Positive if it should be basic; larger when surer.
  std::vector<BasisStatus> rest;  ///< Where it should be if it is not.
};

/// Collective. Guesses the optimal basis from a rough solution by the primal-dual hybrid gradient
/// method. A step costs less than a pivot, and a hundred or two leave the simplex few pivots to do.
Guess guess_basis(DenseModel& model, Communicator& ranks, const Deadline& deadline);

}  // namespace tercet::lp::dense
