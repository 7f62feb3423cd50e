#pragma once

#include <span>
#include <vector>

#include "lp/devices.hpp"

namespace tercet::lp {

/// Seeded exercises. Each makes every call of its interface, and returns all the results.
std::vector<double> exercise(dense::TableauPart& part, Index rows, Index columns);
/// `columns` were made from exercise_entries(stride, count).
std::vector<double> exercise(dense::SweptColumns& columns, std::size_t stride, Index count);
std::vector<float> exercise_entries(std::size_t stride, Index count);

/// The largest difference, each over one plus the size of the expected number; infinite for a NaN.
double largest_error(std::span<const double> found, std::span<const double> expected);

/// Of a pricer that holds the first `resident` columns, against plain inner products.
double pricing_error(SparsePricer& pricer, const SparseMatrix& matrix, Index resident);

/// Runs a small batch of each kind of work on the device and on the CPU.
bool agrees_with_cpu(Device& device);

}  // namespace tercet::lp
