#pragma once

#include <functional>

#include "qr/backend.hpp"
#include "qr/factor/blocks.hpp"
#include "qr/factor/plan.hpp"

namespace tercet::qr {

/// A matrix overwritten as LAPACK's dgeqrf leaves it, with R on and above the diagonal and the
/// Householder vectors below, and what else is needed to multiply by Q.
struct Factorisation {
  DistributedView matrix;
  Blocks blocks;
  std::vector<Matrix> t_transposed;  ///< For each panel; empty for other grid columns' panels.

  /// Writes LAPACK's tau for each of this rank's columns that has one.
  void copy_tau(double* local_tau) const;
};

/// Told the fraction of the work that is done, on the main thread. Returns true to stop.
using Monitor = std::function<bool(double)>;

/// Whether the caller will multiply by Q, for which the last panel needs its T too.
enum class Use { factors_only, apply_q };

/// Collective. Blocked Householder QR in place. Throws an agreed error if any monitor stopped it.
Factorisation factor(const DistributedView& matrix, const Plan& plan, Backend& backend, Use use,
                     const Monitor& monitor = {});

}  // namespace tercet::qr
