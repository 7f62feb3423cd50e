#include "lp/names.hpp"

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

Index Names::intern(std::string_view name) {
  if (3 * (keys_.size() + 1) > slots_.size()) reserve(4 * keys_.size() + 16);
  const Key name_key = key(name);
  Index& number = slots_[slot(name, name_key)];
  if (number != absent) return number;
  number = size();
  keys_.push_back(name_key);
  text_ += name;
  start_.push_back(text_.size());
  return number;
}

void Names::reserve(std::size_t count) {
  if (3 * count <= slots_.size()) return;
  keys_.reserve(count);
  start_.reserve(count + 1);
  slots_.assign(std::bit_ceil(3 * count), absent);
  for (Index k = 0; k < size(); ++k) {
    std::size_t at = home(keys_[k]);
    while (slots_[at] != absent) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = k;
  }
}

}  // namespace tercet::lp
