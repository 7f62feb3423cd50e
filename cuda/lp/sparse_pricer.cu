// The pivot row and the primal steepest-edge products of sparse columns, a warp to each (after
// Tsugane and Hirotsu).

#include "cuda/lp/columns.hpp"
#include "cuda/lp/courier.hpp"
#include "cuda/lp/parts.hpp"

namespace tercet::lp::device {
namespace {

/// The row's entry and the edge's lie together, so one load fetches both.
using Both = Pack<double>;

struct SparseColumns {
  const Index* start;
  const Index* index;
  const double* value;
};

/// `products` gets those with the row, and after them those with the edge.
__global__ void price_columns(SparseColumns matrix, const Index* list, Index count,
                              const Both* __restrict__ by_row, double* products) {
  const std::size_t place = gpu::warp_in_grid();
  if (place >= static_cast<std::size_t>(count)) return;
  Both sums{};
  if (const Index j = list[place]; j != SparsePricer::no_column) {
    const Index end = matrix.start[j + 1];
#pragma unroll 4
    for (Index k = matrix.start[j] + gpu::lane(); k < end; k += gpu::warp_size) {
      const Both factors = by_row[matrix.index[k]];
      sums.add(matrix.value[k], factors);
    }
  }
  sums = gpu::warp_reduce(sums, [](Both a, const Both& b) {
    a.add(1, b);
    return a;
  });
  if (gpu::lane() != 0) return;
  products[place] = sums.at[0];
  products[place + count] = sums.at[1];
}

class CardPricer final : public SparsePricer {
 public:
  CardPricer(const gpu::Card& card, const SparseMatrix& matrix, Index resident)
      : start_(card, resident + 1),
        index_(card, matrix.start[resident]),
        value_(card, matrix.start[resident]),
        list_(card),
        by_row_(card, matrix.rows),
        products_(card),
        sent_(card, matrix.rows),
        received_(card),
        courier_(card, "pricing") {
    const gpu::StreamTimer timer(courier_.stream(), "GPU upload");
    courier_.send_large(std::span(matrix.start.data(), start_.size()), start_.data());
    courier_.send_large(std::span(matrix.index.data(), index_.size()), index_.data());
    courier_.send_large(std::span(matrix.value.data(), value_.size()), value_.data());
  }

  void select(std::span<const Index> columns) override {
    courier_.wait();
    count_ = columns.size();
    products_.reserve(2 * count_);
    received_.reserve(2 * count_);
    courier_.send_large(columns, list_.reserve(count_).data());
  }

  void replace(Index place, Index column) override {
    courier_.send(std::span<const Index>(&column, 1), list_.data() + place);
  }

  void start(SparseView row, const SparseView* edge) override {
    gpu::Stream& stream = courier_.stream();
    std::ranges::fill(sent_, Both{});
    scatter(row, 0);
    if (edge != nullptr) scatter(*edge, 1);
    wanted_ = edge != nullptr ? 2 * count_ : count_;
    const gpu::StreamTimer timer(stream, "GPU pricing");
    stream.copy(sent_, by_row_);
    const auto count = static_cast<Index>(count_);
    stream.launch(price_columns, warp_to_a_column(count),
                  SparseColumns{start_.data(), index_.data(), value_.data()}, list_.data(), count,
                  by_row_.data(), products_.data());
    stream.copy(products_.data(), received_.data(), wanted_);
  }

  Products finish() override {
    courier_.wait();
    return {received_.span().first(count_), received_.span().subspan(count_, wanted_ - count_)};
  }

 private:
  void scatter(SparseView vector, int side) {
    for (Index k = 0; k < vector.size(); ++k)
      sent_.data()[vector.index[k]].at[side] += vector.value[k];
  }

  gpu::DeviceArray<Index> start_;
  gpu::DeviceArray<Index> index_;
  gpu::DeviceArray<double> value_;
  gpu::DeviceArray<Index> list_;
  gpu::DeviceArray<Both> by_row_;
  gpu::DeviceArray<double> products_;
  gpu::PinnedArray<Both> sent_;
  gpu::PinnedArray<double> received_;
  std::size_t count_ = 0;
  std::size_t wanted_ = 0;
  Courier courier_;
};

}  // namespace

std::unique_ptr<SparsePricer> make_sparse_pricer(const gpu::Card& card, const SparseMatrix& matrix,
                                                 Index resident) {
  return std::make_unique<CardPricer>(card, matrix, resident);
}

}  // namespace tercet::lp::device
