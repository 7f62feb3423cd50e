#pragma once

#include "qr/factor/plan.hpp"

namespace tercet::qr {

/// Entries uniform in [-1, 1) that depend only on the seed and their place.
void fill_random(const DistributedView& matrix, std::uint64_t seed, int threads);

/// The first `rank` singular values fall geometrically from 1 to 1 / `condition`; the rest are 0.
struct Spectrum {
  double condition = 1;
  Index rank = 0;
};

/// Collective. U Σ Vᵀ, with U the Q of a random matrix and V the discrete cosine basis. Needs
/// room for a second matrix.
void fill_with_spectrum(const DistributedMatrix& matrix, Spectrum spectrum, std::uint64_t seed,
                        int threads);

}  // namespace tercet::qr
