#pragma once

// What cuBLAS lacks. All views are of the memory of the stream's card.

#include "cuda/runtime/stream.hpp"
#include "qr/matrix/view.hpp"

namespace tercet::qr::device {

/// Adds to the first column all the others, in order.
void sum_columns(View terms, gpu::Stream& stream);

/// Each column's largest absolute value, or infinity if any is not finite.
void find_magnitudes(ConstView a, double* largest, gpu::Stream& stream);

/// a = a U⁻¹ by substitution, so that every row is backward stable.
void substitute(View a, ConstView u_transposed, gpu::Stream& stream);

}  // namespace tercet::qr::device
