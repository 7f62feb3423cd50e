#include "lp/dense/host_columns.hpp"

#include "lp/dense/kernels.hpp"

namespace tercet::lp::dense {

void HostColumns::start(std::span<const Probe> probes, std::span<const float> y) {
  const VectorKernels<float> singles = kernels().singles;
  prices_.resize(probes.size());
  sum_ = passes_.sum(static_cast<Index>(probes.size()), [&](Index k, float* partial) {
    const float* const column = entries_ + probes[k].column * stride_;
    prices_[k] = singles.dot(column, y.data(), stride_);
    const double weight = probes[k].weight_at(prices_[k]);
    if (weight != 0) singles.add(static_cast<float>(weight), column, partial, stride_);
  });
}

void HostColumns::finish(std::span<double> prices, std::span<double> sum) {
  std::ranges::copy(prices_, prices.begin());
  std::ranges::transform(sum, sum_, sum.begin(), std::plus{});
}

}  // namespace tercet::lp::dense
