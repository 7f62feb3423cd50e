#include "tercet/qr.hpp"

#include <cmath>
#include <numeric>

#include "cuda/host/qr_backend.hpp"
#include "mpi/api/call.hpp"
#include "qr/factor/orthogonal.hpp"
#include "qr/io/transfer.hpp"
#include "qr/solve/least_squares.hpp"

namespace tercet::api {
namespace {

using qr::Index;

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

/// Where this rank's rows lie among all.
struct Placement {
  qr::Range mine;
  Index total;
};

Placement place(Rows rows, char name, Communicator& ranks) {
  const Index columns = ranks.broadcast_value(rows.columns);
  agreed(ranks, [&] {
    if (rows.columns != columns) throw InputError("the ranks disagree on the columns of {}", name);
    if (columns < 1 || std::ssize(rows.values) % columns != 0) {
      throw InputError("{}: {} values do not make rows of {}", name, rows.values.size(), columns);
    }
    if (!all_finite(rows.values)) throw InputError("{} has an entry that is not finite", name);
  });
  const auto counts = ranks.allgather_value<Index>(std::ssize(rows.values) / columns);
  const Index first = std::reduce(counts.begin(), counts.begin() + ranks.rank());
  return {{first, first + counts[ranks.rank()]}, std::reduce(counts.begin(), counts.end())};
}

/// Calls move(first entry, piece) equally often on all ranks, with pieces small enough to copy.
template <class Value, class Move>
void in_slabs(std::span<Value> values, Index first, Communicator& ranks, const Move& move) {
  const Index size = std::ssize(values);
  const Index most = ranks.allreduce_value(size, Reduction::max);
  for (Index done = 0; done < most; done += qr::slab_entries) {
    const Index from = std::min(done, size);
    move(first + from, values.subspan(from, std::min(qr::slab_entries, size - from)));
  }
}

void deal_out(Rows rows, Placement placement, const qr::DistributedView& matrix, int threads) {
  in_slabs(rows.values, placement.mine.begin * rows.columns, matrix.grid->all(),
           [&](Index first, std::span<const double> piece) {
             qr::scatter_run(matrix, qr::Order::by_rows, first, piece, threads);
           });
}

/// A matrix in the engine's layout, with what will factor it.
struct Prepared {
  qr::Processors processors;
  qr::Settings settings;
  qr::DistributedMatrix matrix;
};

Prepared prepare(Rows rows, Placement placement, Communicator& ranks, Share& share) {
  const Index m = placement.total;
  const Index n = rows.columns;
  qr::Processors processors = qr::choose_processors(m, n, share.threads, share.gpus, ranks);
  const qr::Settings settings{.threads = share.threads, .card_bytes = processors.card_bytes};
  const GridShape shape = choose_grid(m, n, ranks.size());
  const Index block = ranks.broadcast_value(qr::choose_block_size(m, n, shape, settings));
  qr::DistributedMatrix matrix(qr::Grid(ranks, shape), m, n, block);
  deal_out(rows, placement, matrix.view(), share.threads);
  return {std::move(processors), settings, std::move(matrix)};
}

std::vector<double> fetched(const qr::DistributedView& matrix, qr::Range rows) {
  std::vector<double> values;
  agreed(matrix.grid->all(), [&] { values.resize(rows.size() * matrix.columns.size); });
  in_slabs(std::span(values), rows.begin * matrix.columns.size, matrix.grid->all(),
           [&](Index first, std::span<double> piece) {
             qr::gather_run(matrix, qr::Order::by_rows, first, piece);
           });
  return values;
}

std::vector<double> upper_triangle(const qr::DistributedView& factors) {
  std::vector<double> r = fetched(factors, {0, factors.diagonal()});
  for (Index i = 0; i < factors.diagonal(); ++i) std::fill_n(&r[i * factors.columns.size], i, 0.0);
  if (all_finite(r)) return r;
  throw AgreedError(RunError("R overflows double precision; scale the matrix down"));
}

}  // namespace

QrFactors factor_qr(MPI_Comm ranks, Rows a, Factors wanted, Hardware hardware) {
  return call(ranks, hardware, [&](Communicator& group, Share& share) {
    const Placement placement = place(a, 'A', group);
    const auto [processors, settings, matrix] = prepare(a, placement, group, share);
    const bool wants_q = wanted == Factors::q_and_r;
    const qr::Factorisation factors =
        qr::factor(matrix.view(), qr::make_plan(matrix.view(), settings), *processors.backend,
                   wants_q ? qr::Use::apply_q : qr::Use::factors_only);
    QrFactors result{.q = {}, .r = upper_triangle(matrix.view())};
    if (wants_q) result.q = fetched(qr::form_q(factors, *processors.backend), placement.mine);
    return result;
  });
}

LeastSquares least_squares(MPI_Comm ranks, Rows a, Rows b, Hardware hardware) {
  return call(ranks, hardware, [&](Communicator& group, Share& share) {
    const Placement of_a = place(a, 'A', group);
    const Placement of_b = place(b, 'B', group);
    if (of_a.total != of_b.total) {
      throw AgreedError(InputError("A has {} rows and B has {}", of_a.total, of_b.total));
    }
    auto [processors, settings, matrix] = prepare(a, of_a, group, share);
    const qr::DistributedMatrix sides = matrix.zeros(of_b.total, b.columns);
    deal_out(b, of_b, sides.view(), share.threads);
    const qr::Solution solution = qr::solve_least_squares(
        std::move(matrix), sides, {.factorisation = settings}, *processors.backend);
    return LeastSquares{fetched(solution.x.view(), {0, a.columns}), solution.rank,
                        solution.condition};
  });
}

}  // namespace tercet::api
