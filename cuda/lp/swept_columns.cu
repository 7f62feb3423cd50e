// The first-order method's pass over a dense matrix.

#include <vector>

#include "cuda/lp/columns.hpp"
#include "cuda/lp/courier.hpp"
#include "cuda/lp/parts.hpp"

namespace tercet::lp::device {
namespace {

using dense::Probe;

/// A column and its weight. Most are zero, and those columns are not read again.
struct alignas(8) Term {
  Index column;
  float weight;
};

__global__ void price_probes(Columns<float> matrix, const Probe* probes, Index count,
                             const float* y, double* prices, Term* terms) {
  const std::size_t k = gpu::warp_in_grid();
  if (k >= static_cast<std::size_t>(count)) return;
  const Probe probe = probes[k];
  const float price =
      warp_dot(matrix.packed(probe.column), reinterpret_cast<const Pack<float>*>(y), matrix.packs);
  if (gpu::lane() != 0) return;
  prices[k] = price;
  terms[k] = {probe.column, static_cast<float>(probe.weight_at(price))};
}

__global__ void add_terms(Columns<float> matrix, const Term* __restrict__ terms, Index count,
                          float* band_sums) {
  const std::size_t p = gpu::thread_in_grid();
  if (p >= static_cast<std::size_t>(matrix.packs)) return;
  const Band band = own_band(count);
  Pack<float> sum{};
  for (Index k = band.first; k < band.last; k += loads_in_flight) {
    Term term[loads_in_flight] = {};
    Pack<float> entries[loads_in_flight] = {};
    for (int n = 0; n < loads_in_flight; ++n) {
      if (k + n < band.last) term[n] = terms[k + n];
      if (term[n].weight != 0) entries[n] = matrix.packed(term[n].column)[p];
    }
    for (int n = 0; n < loads_in_flight; ++n) sum.add(term[n].weight, entries[n]);
  }
  own_band_sum(band_sums, matrix.packs) = sum;
}

class CardColumns final : public dense::SweptColumns {
 public:
  CardColumns(const gpu::Card& card, const float* entries, std::size_t stride, Index count)
      : entries_(card, stride * count),
        y_(card, stride),
        band_sums_(card, stride * most_bands),
        probes_(card, count),
        terms_(card, count),
        results_(card, stride + count),
        matrix_{entries_.data(), static_cast<Index>(stride / Pack<float>::size), count},
        courier_(card, "first-order steps") {
    const gpu::StreamTimer timer(courier_.stream(), "GPU upload");
    courier_.send_large(std::span(entries, entries_.size()), entries_.data());
  }

  void start(std::span<const Probe> probes, std::span<const float> y) override {
    gpu::Stream& stream = courier_.stream();
    const gpu::StreamTimer timer(stream, "GPU sweep");
    const auto count = static_cast<Index>(probes.size());
    courier_.send(probes, probes_.data());
    courier_.send(y, y_.data());
    stream.launch(price_probes, warp_to_a_column(count), matrix_, probes_.data(), count, y_.data(),
                  results_.data() + y_.size(), terms_.data());
    const gpu::LaunchShape shape = thread_to_a_pack(matrix_.packs, count);
    stream.launch(add_terms, shape, matrix_, terms_.data(), count, band_sums_.data());
    sum_bands(stream, shape, band_sums_.data(), y_.size(), results_.data());
    received_.resize(y_.size() + count);
    courier_.receive(results_.data(), std::span(received_));
  }

  void finish(std::span<double> prices, std::span<double> sum) override {
    courier_.wait();
    std::transform(sum.begin(), sum.end(), received_.begin(), sum.begin(), std::plus{});
    std::copy_n(received_.data() + y_.size(), prices.size(), prices.begin());
  }

 private:
  gpu::DeviceArray<float> entries_;
  gpu::DeviceArray<float> y_;
  gpu::DeviceArray<float> band_sums_;
  gpu::DeviceArray<Probe> probes_;
  gpu::DeviceArray<Term> terms_;
  gpu::DeviceArray<double> results_;  ///< The sum by row, and then the prices.
  Columns<float> matrix_;
  std::vector<double> received_;
  Courier courier_;
};

}  // namespace

std::unique_ptr<dense::SweptColumns> make_swept_columns(const gpu::Card& card, const float* entries,
                                                        std::size_t stride, Index count) {
  return std::make_unique<CardColumns>(card, entries, stride, count);
}

}  // namespace tercet::lp::device
