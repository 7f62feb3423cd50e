#include "qr/solve/residual.hpp"

#include <cmath>
#include <utility>

#include "core/stage_timer.hpp"
#include "qr/kernels/kernels.hpp"
#include "qr/matrix/for_columns.hpp"

namespace tercet::qr {
namespace {

/// A matrix of sums in twice the working precision.
struct LongMatrix {
  LongMatrix(Index rows, Index columns) : high(rows, columns), low(rows, columns) {}

  kernels::LongSums from(Index row, Index column) {
    const Index at = row + column * high.rows();
    return {high.values().data() + at, low.values().data() + at};
  }

  /// Adds `sign` times one matrix of this size, or several laid end to end.
  void add(std::span<const double> terms, double sign = 1) {
    const std::span<double> highs = high.values();
    const std::span<double> lows = low.values();
    for (; !terms.empty(); terms = terms.subspan(highs.size())) {
      for (std::size_t i = 0; i < highs.size(); ++i) {
        kernels::add_accurately(sign * terms[i], highs[i], lows[i]);
      }
    }
  }

  /// Collective. Each rank keeps in `high` only a multiple of a unit that all share, and that is
  /// large enough for the sum to be exact in any order (Rump, Ogita and Oishi's extraction).
  void sum_over(Communicator& ranks) {
    if (ranks.size() == 1) return;
    Matrix bounds = high;
    for (double& bound : bounds.values()) bound = std::abs(bound);
    ranks.allreduce(bounds.values(), Reduction::max);
    for (std::size_t i = 0; i < bounds.values().size(); ++i) {
      const double offset = 4 * ranks.size() * bounds.values()[i];
      const double leading = (high.values()[i] + offset) - offset;
      low.values()[i] += std::exchange(high.values()[i], leading) - leading;
    }
    qr::sum_over(ranks, high);
    qr::sum_over(ranks, low);
  }

  Matrix rounded() && {
    qr::add(1, low, high);
    return std::move(high);
  }

  Matrix high;
  Matrix low;
};

/// From a row for each column in `basis` to a row, zero if need be, for each of this rank's
/// columns.
Matrix spread(ConstView flat, std::span<const Index> basis, const Axis& columns) {
  Matrix mine(columns.local_size(), flat.columns);
  for (Index i = 0; i < flat.rows; ++i) {
    if (!columns.owns(basis[i])) continue;
    const Index local = columns.local(basis[i]);
    copy(flat.row_block({i, i + 1}), mine.view().row_block({local, local + 1}));
  }
  return mine;
}

/// Collective. The way back.
Matrix collect(ConstView mine, std::span<const Index> basis, const DistributedView& a) {
  const Matrix all = all_rows(mine, a.columns, a.grid->across());
  Matrix flat(std::ssize(basis), mine.columns);
  for (Index k = 0; k < flat.columns(); ++k) {
    for (Index i = 0; i < flat.rows(); ++i) flat(i, k) = all(basis[i], k);
  }
  return flat;
}

}  // namespace

Augmented accurate_residual(const DistributedView& a, std::span<const Index> basis,
                            const Augmented& right_side, const Augmented& solution, int threads) {
  const StageTimer timer("residual");
  const Index systems = solution.flat.columns();
  const Matrix x = spread(solution.flat, basis, a.columns);
  const Index parts = std::clamp<Index>(a.local.rows / 256, 1, threads);
  LongMatrix forward(a.local.rows, systems);
  std::vector<LongMatrix> backward(parts, LongMatrix(a.local.columns, systems));
  for_parts(a.local.empty() ? 0 : parts * systems, threads, [&](Index task) {
    const Index k = task % systems;
    const Range rows = share(a.local.rows, task / systems, parts, 8);
    kernels::subtract_products_accurately(
        a.local.row_block(rows), &x.view()(0, k), &solution.tall.view()(rows.begin, k),
        forward.from(rows.begin, k), backward[task / systems].from(0, k));
  });

  forward.sum_over(a.grid->across());
  forward.add(right_side.tall.values());
  forward.add(solution.tall.values(), -1);
  for (Index part = 1; part < parts; ++part) {
    backward[0].add(backward[part].high.values());
    backward[0].add(backward[part].low.values());
  }
  backward[0].sum_over(a.grid->down());
  backward[0].add(spread(right_side.flat, basis, a.columns).values());
  return {std::move(forward).rounded(), collect(std::move(backward[0]).rounded(), basis, a)};
}

}  // namespace tercet::qr
