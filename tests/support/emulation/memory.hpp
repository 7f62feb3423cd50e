#pragma once

#include <cstddef>

namespace tercet::emulation {

/// Where some bytes lie: on the card with this number, or one of these.
inline constexpr int in_pinned_memory = -1;
inline constexpr int in_ordinary_memory = -2;
inline constexpr int across_an_edge = -3;
int place_of(const void* first, std::size_t bytes);

/// Device memory can be touched only while one of these exists. It begins full of ones, and ends
/// at a page that can never be touched.
class DeviceAccess {
 public:
  DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();
};

}  // namespace tercet::emulation
