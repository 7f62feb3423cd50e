#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tercet/common.hpp"

namespace tercet::api {

/// This rank's consecutive rows of a matrix, one row after another. The first rank has the top
/// rows. A rank may have any number, or none; all must give the same `columns`.
struct Rows {
  std::span<const double> values;
  std::int64_t columns;
};

enum class Factors { r, q_and_r };

/// With k = min(m, n). Both are stored one row after another.
struct QrFactors {
  std::vector<double> q;  ///< This rank's rows of the m x k matrix Q, if it was asked for.
  std::vector<double> r;  ///< The whole k x n matrix R, on every rank.
};

struct LeastSquares {
  std::vector<double> x;  ///< The whole solution, one row after another, on every rank.
  std::int64_t rank;
  double condition;  ///< An estimate, for the independent columns scaled to unit length.
};

/// As `tercet qr`.
TERCET_API QrFactors factor_qr(MPI_Comm ranks, Rows a, Factors wanted = Factors::q_and_r,
                               Hardware hardware = {});

/// As `tercet lstsq`: for each column of B, the shortest x that minimises |A x - b|.
TERCET_API LeastSquares least_squares(MPI_Comm ranks, Rows a, Rows b, Hardware hardware = {});

}  // namespace tercet::api
