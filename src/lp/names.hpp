#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lp/model.hpp"

namespace tercet::lp {

/// Names, stored end to end.
class NameList {
 public:
  [[nodiscard]] Index size() const { return static_cast<Index>(start_.size()) - 1; }
  std::string_view operator[](Index k) const {
    return {text_.data() + start_[k], start_[k + 1] - start_[k]};
  }

  void push_back(std::string_view name) {
    text_ += name;
    start_.push_back(text_.size());
  }

 private:
  std::string text_;
  std::vector<std::size_t> start_{0};
};

/// Distinct names that can be looked up, numbered in the order in which they were added.
class Names {
 public:
  static constexpr Index absent = -1;

  /// Names of up to eight bytes, which is most, are their own key: their bytes, zero-padded. The
  /// key of a longer one is a hash whose lowest byte is zero.
  using Key = std::uint64_t;
  static Key key(std::string_view name);

  Names() = default;
  explicit Names(const NameList& distinct);

  [[nodiscard]] Index size() const { return static_cast<Index>(keys_.size()); }
  std::string_view operator[](Index k) const { return list_[k]; }
  NameList into_list() && { return std::move(list_); }

  [[nodiscard]] bool matches(Index k, std::string_view name, Key name_key) const {
    return keys_[k] == name_key && (name.size() <= sizeof(Key) || list_[k] == name);
  }
  [[nodiscard]] Index find(std::string_view name, Key name_key) const {
    return slots_[slot(name, name_key)];
  }
  [[nodiscard]] Index find(std::string_view name) const { return find(name, key(name)); }

  /// The name's number; a new name gets the next one.
  Index intern(std::string_view name, Key name_key);
  Index intern(std::string_view name) { return intern(name, key(name)); }
  /// Adds the name, unless it is there already.
  bool add(std::string_view name, Key name_key) {
    const Index next = size();
    return intern(name, name_key) == next;
  }
  bool add(std::string_view name) { return add(name, key(name)); }

  void reserve(std::size_t count);
  void prefetch(Key name_key) const { __builtin_prefetch(&slots_[home(name_key)]); }

 private:
  static_assert(std::endian::native == std::endian::little);

  [[nodiscard]] std::size_t home(Key name_key) const {
    constexpr Key golden_ratio = 0x9e3779b97f4a7c15;
    const Key mixed = name_key * golden_ratio;
    return (((mixed ^ (mixed >> 32)) * golden_ratio) >> 32) & last_slot_;
  }
  [[nodiscard]] std::size_t slot(std::string_view name, Key name_key) const {
    std::size_t at = home(name_key);
    while (slots_[at] != absent && !matches(slots_[at], name, name_key)) at = (at + 1) & last_slot_;
    return at;
  }

  NameList list_;
  std::vector<Key> keys_;
  std::vector<Index> slots_{absent};  ///< Open addressing, at most a quarter full.
  std::size_t last_slot_ = 0;
};

}  // namespace tercet::lp
