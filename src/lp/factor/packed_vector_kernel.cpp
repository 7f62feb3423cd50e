#include "lp/factor/packed_vector.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lp/factor/packed_vector_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tercet::lp::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// For each mask of four lanes, the lanes that it keeps. Highway's own Compress has such a table
/// too, but GCC copies that one to the stack at every call.
template <class Lane>
constexpr auto kept_lanes = [] {
  std::array<std::array<Lane, 4>, 16> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    for (int lane = 0, kept = 0; lane < 4; ++lane) {
      if ((mask >> lane & 1) != 0) table[mask][kept++] = lane;
    }
  }
  return table;
}();

void compress_entries(PackedVector& vector, double* companion) {
  const hn::CappedTag<double, 4> d;
  const hn::Rebind<Index, decltype(d)> integers;
  double* const value = vector.value.data();
  Index* const index = vector.index.data();
  const std::size_t count = vector.count;
  std::size_t kept = 0;
  for (std::size_t k = 0; k < count; k += hn::Lanes(d)) {
    const auto values = hn::LoadU(d, value + k);
    const auto indices = hn::LoadU(integers, index + k);
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(d, hn::Gt(hn::Abs(values), hn::Set(d, negligible)), bits);
    const unsigned mask = bits[0] & ((1U << std::min(count - k, hn::Lanes(d))) - 1);
    const auto order = hn::SetTableIndices(d, kept_lanes<std::int64_t>[mask].data());
    const auto index_order = hn::SetTableIndices(integers, kept_lanes<Index>[mask].data());
    if (companion != nullptr) {
      hn::StoreU(hn::TableLookupLanes(hn::LoadU(d, companion + k), order), d, companion + kept);
    }
    hn::StoreU(hn::TableLookupLanes(values, order), d, value + kept);
    hn::StoreU(hn::TableLookupLanes(indices, index_order), integers, index + kept);
    kept += std::popcount(mask);
  }
  vector.count = static_cast<Index>(kept);
}

}  // namespace tercet::lp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::lp {

HWY_EXPORT(compress_entries);

void PackedVector::drop_negligible(double* companion) {
  HWY_DYNAMIC_DISPATCH(compress_entries)(*this, companion);
}

}  // namespace tercet::lp
#endif
