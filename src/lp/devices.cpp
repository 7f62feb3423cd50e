#include "lp/devices.hpp"

#include <algorithm>
#include <utility>

namespace tercet::lp {

DeviceList Devices::for_work(bool would_gain) {
  if (!would_gain && !demanded_) return {};
  if (claim_) claimed_ = std::exchange(claim_, nullptr)();
  return claimed_;
}

std::vector<Positions> split_over(DeviceList devices, Index count, std::uint64_t column_bytes) {
  // The vectors that go with the columns take as much as this many more.
  constexpr std::int64_t spare_columns = 128;
  std::vector<Positions> ranges;
  Index first = 0;
  for (const auto& device : devices) {
    const std::int64_t share = (count - first) / (std::ssize(devices) - std::ssize(ranges));
    const auto room = static_cast<std::int64_t>(device->free_bytes() / (column_bytes + 64));
    const auto size = static_cast<Index>(std::clamp<std::int64_t>(room - spare_columns, 0, share));
    ranges.push_back({first, first + size});
    first += size;
  }
  ranges.push_back({first, count});
  return ranges;
}

}  // namespace tercet::lp
