#pragma once

#include "lp/dense/column_array.hpp"
#include "lp/dense/swept_columns.hpp"

namespace tercet::lp::dense {

/// Sweeps on the CPU's threads, over columns that it does not own.
class HostColumns final : public SweptColumns {
 public:
  HostColumns(const float* entries, std::size_t stride, int threads)
      : entries_(entries), stride_(stride), passes_(static_cast<Index>(stride), threads) {}

  void start(std::span<const Probe> probes, std::span<const float> y) override;
  void finish(std::span<double> prices, std::span<double> sum) override;

 private:
  void sweep(std::span<const Probe> probes, const float* y, double* prices, float* sum) const;

  const float* entries_;
  std::size_t stride_;
  ColumnPasses<float> passes_;
  std::vector<double> prices_;
  std::vector<double> sum_;
};

}  // namespace tercet::lp::dense
