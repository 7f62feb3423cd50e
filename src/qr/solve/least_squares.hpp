#pragma once

#include <optional>

#include "qr/factor/factor.hpp"

namespace tercet::qr {

class Restart;

struct SolveSettings {
  Settings factorisation;
  /// A column (a row, if A is wide) counts as dependent when no more than this fraction of its
  /// length lies outside the span of the others chosen. By default ε max(m, n, 64).
  std::optional<double> rcond = {};
  bool refine = true;
  Monitor monitor = {};
  /// Collective. Told, before they are allocated, how many entries a rank-deficient system adds.
  std::function<void(double)> reserve = {};
  Restart* restart = nullptr;
};

struct Solution {
  DistributedMatrix x;
  Index rank = 0;
  /// An estimate of the condition of the independent columns (or rows), scaled to unit length.
  double condition = 0;
  int refinement_steps = 0;  ///< The most that any right-hand side took.
};

/// Collective. For each column of B, the x of least length that minimises ‖A x - b‖. A and B are
/// dealt out by the same rule and are finite.
Solution solve_least_squares(DistributedMatrix a, const DistributedMatrix& b,
                             const SolveSettings& settings, Backend& backend);

}  // namespace tercet::qr
