#include "lp/dense/host_columns.hpp"

#include "lp/dense/kernels.hpp"

namespace tercet::lp::dense {

void HostColumns::start(std::span<const Probe> probes, std::span<const float> y) {
  prices_.resize(probes.size());
  sum_ = passes_.sum_of_shares(
      static_cast<Index>(probes.size()), [&](Index first, Index last, float* partial) {
        sweep(probes.subspan(first, last - first), y.data(), prices_.data() + first, partial);
      });
}

/// A column is added while later ones are priced, so that the reads from memory never pause.
void HostColumns::sweep(std::span<const Probe> probes, const float* y, double* prices,
                        float* sum) const {
  const Kernels& vectors = kernels();
  std::array<WeightedColumns, 2> queue{};
  std::size_t queued = 0;
  for (std::size_t first = 0; first < probes.size(); first += tile_columns) {
    const std::size_t count = std::min(tile_columns, probes.size() - first);
    ForTile<const float*> columns;
    for (std::size_t c = 0; c < tile_columns; ++c)
      columns[c] = entries_ + probes[first + std::min(c, count - 1)].column * stride_;
    const bool adds = queued >= tile_columns;
    const ForTile<float> found =
        vectors.price_tile(columns, y, adds ? queue.data() : nullptr, sum, stride_);
    if (adds) {
      queue[0] = queue[1];
      queued -= tile_columns;
    }
    for (std::size_t c = 0; c < count; ++c) {
      prices[first + c] = found[c];
      const auto weight = static_cast<float>(probes[first + c].weight_at(found[c]));
      queue[queued / tile_columns].columns[queued % tile_columns] = columns[c];
      queue[queued / tile_columns].weights[queued % tile_columns] = weight;
      queued += weight != 0 ? 1 : 0;
    }
  }
  for (std::size_t k = 0; k < queued; ++k) {
    const WeightedColumns& rest = queue[k / tile_columns];
    vectors.singles.add(rest.weights[k % tile_columns], rest.columns[k % tile_columns], sum,
                        stride_);
  }
}

void HostColumns::finish(std::span<double> prices, std::span<double> sum) {
  std::ranges::copy(prices_, prices.begin());
  std::ranges::transform(sum, sum_, sum.begin(), std::plus{});
}

}  // namespace tercet::lp::dense
