#include "qr/factor/accuracy.hpp"

#include <cmath>
#include <numeric>

#include "core/stage_timer.hpp"
#include "qr/factor/orthogonal.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::qr {
namespace {

constexpr double unit_roundoff = 0x1p-53;

double scaled_absolute_sum(std::span<const double> values, double scale) {
  return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(),
                               [=](double value) { return std::abs(value * scale); });
}

double one_norm(const DistributedView& matrix, double scale, int threads) {
  return kernels::largest_magnitude(
      reduce_columns(matrix, Reduction::sum, threads, [=](std::span<const double> column) {
        return scaled_absolute_sum(column, scale);
      }).values());
}

void subtract_upper(const DistributedView& upper, View from) {
  for (Index j = 0; j < from.columns; ++j) {
    const Index rows = upper.rows.local(std::min(upper.rows.size, upper.columns.global(j) + 1));
    add(-1, upper.local.block({0, rows}, {j, j + 1}), from.column_block({j, j + 1}));
  }
}

}  // namespace

double residual_ratio(const Factorisation& qr, const DistributedView& original, Backend& backend,
                      int threads) {
  const double largest = kernels::largest_magnitude(
      reduce_columns(original, Reduction::max, threads, kernels::largest_magnitude).values());
  // The norms are taken of multiples that can neither overflow nor underflow.
  const double scale = std::ldexp(1, -std::clamp(std::ilogb(largest), -1000, 1000));
  const double norm = one_norm(original, scale, threads);
  apply_q(qr, Apply::q_transposed, original, backend);
  subtract_upper(qr.matrix, original.local);
  const double residual = one_norm(original, scale, threads);
  // Below the normal numbers, rounding errors stop shrinking with the entries.
  const double resolution = std::max(norm * unit_roundoff, 0x1p-1074 * scale);
  return residual == 0 ? 0 : residual / resolution / static_cast<double>(original.rows.size);
}

double orthogonality_ratio(const DistributedView& q, int threads) {
  const StageTimer timer("check Q");
  constexpr Index strip_columns = 96;
  const std::unique_ptr<Backend> cpu = cpu_backend(threads);
  std::vector<double> sums(q.local.columns);
  for (Index first = 0; first < q.columns.size; first += strip_columns) {
    const Range columns{first, std::min(q.columns.size, first + strip_columns)};
    Matrix products;
    cpu->with_panel(shared_columns(q, columns).view(), [&](PanelBackend& backend, View strip) {
      products = backend.cross_product(strip, q.local);
    });
    sum_over(q.grid->down(), products);
    for (Index j = columns.begin; j < columns.end; ++j) {
      if (q.columns.owns(j)) products(j - first, q.columns.local(j)) -= 1;
    }
    for (Index j = 0; j < products.columns(); ++j) {
      sums[j] += scaled_absolute_sum(products.view().column(j), 1);
    }
  }
  const double norm =
      q.grid->all().allreduce_value(kernels::largest_magnitude(sums), Reduction::max);
  return norm / unit_roundoff / static_cast<double>(std::max<Index>(q.rows.size, 1));
}

}  // namespace tercet::qr
