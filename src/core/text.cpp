#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace tercet {
namespace {

std::string_view without_plus(std::string_view word) {
  return word.size() > 1 && word[0] == '+' && word[1] != '-' ? word.substr(1) : word;
}

}  // namespace

std::optional<double> parse_double(std::string_view word) {
  word = without_plus(word);
  double value = 0;
  const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
  if (failure == std::errc::invalid_argument) return std::nullopt;
  if (end == word.end()) {
    return failure == std::errc() ? value : std::strtod(std::string(word).c_str(), nullptr);
  }
  if (*end != 'D' && *end != 'd') return std::nullopt;
  std::string respelled(word);
  respelled[end - word.begin()] = 'e';
  return parse_double(respelled);
}

std::optional<std::int64_t> parse_integer(std::string_view word) {
  word = without_plus(word);
  std::int64_t value = 0;
  const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
  if (failure != std::errc() || end != word.end()) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> parse_size(std::string_view word) {
  if (word.ends_with('B') || word.ends_with('b')) word.remove_suffix(word.ends_with("iB") ? 2 : 1);
  if (word.empty()) return std::nullopt;
  const int last = std::toupper(static_cast<unsigned char>(word.back()));
  const int power = static_cast<int>(std::string_view("KMGT").find(static_cast<char>(last)) + 1);
  if (power > 0) word.remove_suffix(1);
  const double size = std::ldexp(parse_double(word).value_or(-1), 10 * power);
  if (std::isnan(size) || size < 0 || size >= 0x1p63) return std::nullopt;
  return static_cast<std::uint64_t>(size);
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 || bytes >= 100 ? 0 : 1, units[unit]);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = "'";
  for (const char letter : text.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(letter);
    shown += std::iscntrl(byte) != 0 ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
  }
  return shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace tercet
