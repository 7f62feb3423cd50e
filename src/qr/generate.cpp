#include "qr/generate.hpp"

#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "qr/factor/orthogonal.hpp"
#include "qr/matrix/for_columns.hpp"

namespace tercet::qr {
namespace {

/// Sets each of this rank's entries to entry(row, column).
template <class Entry>
void fill_entries(const DistributedView& matrix, int threads, const Entry& entry) {
  for_columns(matrix.local, threads, [&](Index j) {
    const Index column = matrix.columns.global(j);
    matrix.rows.for_my_runs({0, matrix.rows.size}, [&](Range rows, Range local) {
      for (Index i = 0; i < rows.size(); ++i) {
        matrix.local(local.begin + i, j) = entry(rows.begin + i, column);
      }
    });
  });
}

/// Entry j of the ith vector of the orthonormal DCT-II basis of length n.
double cosine_basis(Index i, Index j, Index n) {
  const auto phase = static_cast<double>((2 * j + 1) * i % (4 * n));
  const auto length = static_cast<double>(n);
  return std::sqrt((i == 0 ? 1 : 2) / length) * std::cos(std::numbers::pi * phase / (2 * length));
}

}  // namespace

void fill_random(const DistributedView& matrix, std::uint64_t seed, int threads) {
  fill_entries(matrix, threads, [seed, rows = matrix.rows.size](Index row, Index column) {
    return Random(seed, row + column * rows).uniform(-1, 1);
  });
}

void fill_with_spectrum(const DistributedMatrix& matrix, Spectrum spectrum, std::uint64_t seed,
                        int threads) {
  const Index columns = matrix.columns().size;
  std::vector<double> singular_values;
  for (Index i = 0; i < spectrum.rank; ++i) {
    const double fraction =
        static_cast<double>(i) / static_cast<double>(std::max<Index>(1, spectrum.rank - 1));
    singular_values.push_back(std::pow(spectrum.condition, -fraction));
  }
  fill_entries(matrix.view(), threads, [&](Index row, Index column) {
    return row < spectrum.rank ? singular_values[row] * cosine_basis(row, column, columns) : 0;
  });
  const DistributedMatrix random = matrix.zeros(matrix.rows().size, spectrum.rank);
  fill_random(random.view(), seed, threads);
  const std::unique_ptr<Backend> backend = cpu_backend(threads);
  const Plan plan = make_plan(random.view(), {.threads = threads});
  apply_q(factor(random.view(), plan, *backend, Use::apply_q), Apply::q, matrix.view(), *backend);
}

}  // namespace tercet::qr
