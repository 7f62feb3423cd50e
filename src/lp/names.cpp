#include "lp/names.hpp"

#include <algorithm>
#include <functional>

namespace tercet::lp {

Names::Key Names::key(std::string_view name) {
  if (name.size() > sizeof(Key)) return std::hash<std::string_view>{}(name) << 8;
  Key bytes = 0;
  for (std::size_t k = 0; k < name.size(); ++k) {
    bytes |= Key{static_cast<unsigned char>(name[k])} << (8 * k);
  }
  return bytes;
}

Names::Names(const NameList& distinct) {
  reserve(distinct.size());
  for (Index k = 0; k < distinct.size(); ++k) add(distinct[k]);
}

Index Names::intern(std::string_view name, Key name_key) {
  if (4 * (keys_.size() + 1) > slots_.size()) reserve(4 * keys_.size() + 64);
  Index& number = slots_[slot(name, name_key)];
  if (number != absent) return number;
  number = size();
  keys_.push_back(name_key);
  list_.push_back(name);
  return number;
}

void Names::reserve(std::size_t count) {
  // A collision is a mispredicted branch, so a table that fits in the cache is kept emptier.
  constexpr std::size_t slots_in_cache = 1 << 15;
  const std::size_t wanted = std::max(4 * count, std::min(16 * count, slots_in_cache));
  if (wanted <= slots_.size()) return;
  keys_.reserve(count);
  slots_.assign(std::bit_ceil(wanted), absent);
  last_slot_ = slots_.size() - 1;
  for (Index k = 0; k < size(); ++k) {
    std::size_t at = home(keys_[k]);
    while (slots_[at] != absent) at = (at + 1) & last_slot_;
    slots_[at] = k;
  }
}

}  // namespace tercet::lp
