#include "lp/simplex/pricing.hpp"

#include <algorithm>

namespace tercet::lp {
namespace {

/// The CPU prices a shorter list, such as sifting often leaves, within a round trip to a device.
constexpr std::int64_t entries_worth_a_round_trip = 500'000;
constexpr std::int64_t round_trip_cycles = 100'000;

/// The most leading columns that fit on every device, beside the vectors by row and by position.
Index resident_columns(const SparseMatrix& matrix, DeviceList devices) {
  constexpr std::int64_t entry_bytes = sizeof(Index) + sizeof(double);
  const std::int64_t vector_bytes = 32 * (std::int64_t{matrix.rows} + matrix.columns());
  std::int64_t entries = devices.empty() ? -1 : matrix.entries();
  for (const auto& device : devices) {
    const auto room = static_cast<std::int64_t>(device->free_bytes()) - vector_bytes;
    entries = std::min(entries, room / entry_bytes);
  }
  const auto beyond = std::ranges::upper_bound(matrix.start, entries);
  return std::max(static_cast<Index>(beyond - matrix.start.begin()) - 1, 0);
}

void add_products(std::span<const double> part, double* sums) {
  std::transform(part.begin(), part.end(), sums, sums, std::plus{});
}

}  // namespace

Pricing::Pricing(const SparseMatrix& matrix, int threads, const PricingDevices& devices)
    : matrix_(matrix),
      columns_(matrix, threads),
      resident_(resident_columns(matrix, devices.list)),
      takes_small_work_(devices.take_small_work) {
  if (matrix.start[resident_] == 0) return;
  for (const auto& device : devices.list)
    parts_.push_back({device->sparse_pricer(matrix, resident_)});
}

Index Pricing::listed_as(Index variable) const {
  return variable < resident_ && !state_->is_fixed(variable) ? variable : SparsePricer::no_column;
}

void Pricing::load(const State& state, Positions owned) {
  state_ = &state;
  std::vector<Index> list;
  std::int64_t entries = 0;
  for (Index position = owned.first; position < owned.last && !parts_.empty(); ++position) {
    list.push_back(listed_as(state.nonbasic[position]));
    if (list.back() != SparsePricer::no_column) entries += matrix_.column(list.back()).size();
  }
  uses_devices_ = !list.empty() && (takes_small_work_ || entries >= entries_worth_a_round_trip);
  columns_.load(state, owned, uses_devices_ ? resident_ : 0);
  if (!uses_devices_) return;
  const auto count = static_cast<int>(parts_.size());
  for (int k = 0; k < count; ++k) {
    const Positions share = parts_[k].positions = owned.share(k, count);
    parts_[k].pricer->select(std::span(list).subspan(share.first - owned.first, share.size()));
  }
  work_of_a_pass_ = round_trip_cycles + entries / 50 + 2 * std::int64_t{owned.size()};
}

void Pricing::exchange(Index row, Index position) {
  columns_.exchange(*state_, row, position);
  for (Part& part : parts_) {
    if (!uses_devices_ || !part.positions.contains(position)) continue;
    part.pricer->replace(position - part.positions.first, listed_as(state_->basic[row]));
  }
}

void Pricing::multiply(SparseView factors, PivotRow& row) {
  if (uses_devices_) return multiply_with_devices(factors, row, nullptr, {});
  columns_.multiply(factors, row);
}

void Pricing::multiply(SparseView factors, PivotRow& row, SparseView edge,
                       std::span<double> products) {
  if (uses_devices_) return multiply_with_devices(factors, row, &edge, products);
  columns_.multiply(factors, row);
  columns_.multiply_on(*state_, row, edge, products);
}

void Pricing::multiply_with_devices(SparseView factors, PivotRow& row, const SparseView* edge,
                                    std::span<double> products) {
  for (Part& part : parts_) part.pricer->start(factors, edge);
  row.listed = false;
  columns_.multiply(factors, std::span(row.value));
  if (edge != nullptr) columns_.multiply(*edge, products);
  for (Part& part : parts_) {
    const auto [with_row, with_edge] = part.pricer->finish();
    add_products(with_row, row.value.data() + part.positions.first);
    if (edge != nullptr) add_products(with_edge, products.data() + part.positions.first);
  }
  device_work_ += work_of_a_pass_;
}

double Pricing::device_share() const {
  return device_work_ > 0 ? static_cast<double>(matrix_.start[resident_]) / matrix_.entries() : 0;
}

}  // namespace tercet::lp
