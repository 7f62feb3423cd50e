#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace tercet {

/// Zeroed, page-aligned memory that costs nothing until it is touched and goes back to the system
/// when freed. It uses huge pages where it can, which spares random access most TLB misses.
class PageBuffer {
 public:
  PageBuffer() = default;
  explicit PageBuffer(std::size_t bytes);
  PageBuffer(PageBuffer&& other) noexcept { *this = std::move(other); }
  PageBuffer& operator=(PageBuffer&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~PageBuffer();

  template <class T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace tercet
