#pragma once

#include "qr/matrix/view.hpp"

namespace tercet::qr::kernels {

/// At least `size` doubles that start on a cache line and belong to the calling thread until its
/// next call. They are kept between calls, since fresh pages cost more than a small product.
double* scratch(Index size);

/// How many doubles of a packed operand to keep in the second-level cache.
Index cache_budget();

/// How many rows of a matrix `columns` wide to work on at once, as a multiple of `grain`.
Index chunk_rows(Index columns, Index grain);

}  // namespace tercet::qr::kernels
