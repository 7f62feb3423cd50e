#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "core/error.hpp"

namespace tercet {

/// Lays plain values, and vectors or strings of them, end to end as they are in memory.
class Packer {
 public:
  template <class... Values>
  explicit Packer(const Values&... values) {
    put(values...);
  }

  template <class... Values>
  void put(const Values&... values) {
    (put_one(values), ...);
  }

  const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  template <class Value>
  void put_one(const Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      append(std::as_bytes(std::span(&value, 1)));
    } else {
      static_assert(std::is_trivially_copyable_v<typename Value::value_type>);
      put_one(std::uint64_t{value.size()});
      append(std::as_bytes(std::span(value)));
    }
  }

  void append(std::span<const std::byte> more) {
    if (more.empty()) return;
    bytes_.resize(bytes_.size() + more.size());
    std::memcpy(bytes_.data() + bytes_.size() - more.size(), more.data(), more.size());
  }

  std::vector<std::byte> bytes_;
};

/// Reads back what a Packer was given, in the same order.
class Unpacker {
 public:
  explicit Unpacker(std::span<const std::byte> bytes) : rest_(bytes) {}

  template <class... Values>
  void get(Values&... values) {
    (get_one(values), ...);
  }

 private:
  template <class Value>
  void get_one(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      take(std::as_writable_bytes(std::span(&value, 1)));
    } else {
      std::uint64_t count = 0;
      get_one(count);
      require(count <= rest_.size() / sizeof(typename Value::value_type));
      value.resize(count);
      take(std::as_writable_bytes(std::span(value)));
    }
  }

  void take(std::span<std::byte> target) {
    require(target.size() <= rest_.size());
    if (!target.empty()) std::memcpy(target.data(), rest_.data(), target.size());
    rest_ = rest_.subspan(target.size());
  }

  static void require(bool is_there) {
    if (!is_there) throw InputError("saved data ends too soon");
  }

  std::span<const std::byte> rest_;
};

}  // namespace tercet
