#pragma once

// The orthogonal factor. All of these are collective, and need a factorisation made for
// Use::apply_q.

#include "qr/factor/factor.hpp"

namespace tercet::qr {

/// Takes up a matrix whose first columns are already factored, with these values of tau and at any
/// block size, and whose other columns are up to date.
Factorisation partly_factored(const DistributedView& matrix, const Plan& plan,
                              std::span<const double> tau, Backend& backend);

/// c = Q c or Qᵀ c, for a `c` whose rows are dealt out as the factored matrix's are.
void apply_q(const Factorisation& qr, Apply apply, const DistributedView& c, Backend& backend);

/// The same for a few vectors, of which every grid column has a copy of its rows. They travel
/// instead of the reflectors.
void apply_q_to_vectors(const Factorisation& qr, Apply apply, Matrix& my_rows, Backend& backend);

/// Overwrites the factored matrix with the first min(m, n) columns of Q, and returns those.
DistributedView form_q(Factorisation qr, Backend& backend);

/// Turns panels into columns of Q, from the last, until none is left or a rank asks for a pause.
void continue_forming_q(Factorisation& qr, Backend& backend, const Pause& pause);

}  // namespace tercet::qr
