#pragma once

#include <functional>

#include "qr/backend.hpp"
#include "qr/factor/blocks.hpp"
#include "qr/factor/plan.hpp"

namespace tercet::qr {

/// A matrix overwritten as LAPACK's dgeqrf leaves it, with R on and above the diagonal and the
/// Householder vectors below, and what else is needed to multiply by Q.
struct Factorisation {
  /// Nothing is factored yet.
  Factorisation(const DistributedView& whole, Blocks cuts)
      : matrix(whole), blocks(std::move(cuts)), t_transposed(blocks.panels()) {}

  bool is_complete() const { return steps == blocks.panels(); }
  /// A panel's columns from the diagonal down.
  DistributedView panel(Index step) const {
    return matrix.block({blocks.columns_before(step), matrix.rows.size}, blocks.columns(step));
  }
  /// Writes LAPACK's tau for each of this rank's columns that has one.
  void copy_tau(double* local_tau) const;

  DistributedView matrix;
  Blocks blocks;
  std::vector<Matrix> t_transposed;  ///< For each panel; empty for other grid columns' panels.
  Index steps = 0;                   ///< How many leading panels hold reflectors.
};

/// Told the fraction of the work that is done, on the main thread. Returns true to stop.
using Monitor = std::function<bool(double)>;

/// Asked on the main thread. Returns true for a pause, at which the work can be saved.
using Pause = std::function<bool()>;

/// Whether the caller will multiply by Q, for which the last panel needs its T too.
enum class Use { factors_only, apply_q };

/// Collective. Blocked Householder QR in place. Throws an agreed error if any monitor stopped it.
Factorisation factor(const DistributedView& matrix, const Plan& plan, Backend& backend, Use use,
                     const Monitor& monitor = {});

/// Collective. Factors at least one more panel. If a rank asks for a pause, all return within a few
/// panels of its next one, and the later columns are then up to date.
void continue_factoring(Factorisation& qr, const Plan& plan, Backend& backend, Use use,
                        const Monitor& monitor, const Pause& pause);

}  // namespace tercet::qr
