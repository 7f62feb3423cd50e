#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/text.hpp"
#include "lp/model.hpp"

/// What the model and basis readers share.
namespace tercet::lp::read {

/// A fault at a place in the text. described() adds the file's name and the line.
struct SyntaxError {
  const char* place;
  std::string cause;
};

/// Throws a SyntaxError that quotes `token`, a part of the text, where `cause` has its "{}".
[[noreturn]] void refuse(std::string_view token, std::string_view cause);

[[noreturn]] inline void refuse_unknown_row(std::string_view name) {
  refuse(name, "row {} is not declared in ROWS");
}

/// What the user is told about `error` in `text`.
InputError described(const SyntaxError& error, std::string_view text, const std::string& file);

inline bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Compares without regard to case; `keyword` is in capitals.
inline bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, [](char given, char capital) {
    return (given >= 'a' && given <= 'z' ? given - ('a' - 'A') : given) == capital;
  });
}

/// The sense that MAX, MINIMIZE and their like name, as whether it is to maximise.
std::optional<bool> names_maximum(std::string_view word);

/// Bounds of this size are infinite, and coefficients of this size are refused.
inline constexpr double huge = 1e20;

double parse_coefficient(std::string_view token);
double parse_bound(std::string_view token);

/// Refuses a lower bound of +infinity or an upper bound of -infinity, stated at `token`.
void require_attainable(double lower, double upper, std::string_view token);

/// Refuses a count of rows, columns or entries that presolve's lists could not number.
void require_within_limit(std::size_t count, const char* place);

/// Parses [-]digits[.digits] of up to eight characters after the sign, all eight at once, and
/// exactly. It reads the eight bytes that end with the token.
inline bool parse_short_decimal(std::string_view token, double& value) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  static constexpr double powers_of_ten[] = {1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1e0};
  const std::uint64_t negative = token.front() == '-' ? 1 : 0;
  const std::size_t length = token.size() - negative;
  if (length - 1 >= 8) return false;
  std::uint64_t digits = 0;
  std::memcpy(&digits, token.data() + token.size() - 8, 8);
  digits = (digits ^ ('0' * each_byte)) & (~std::uint64_t{0} << (64 - 8 * length));
  const std::uint64_t others = ((digits + 0x76 * each_byte) | digits) & (0x80 * each_byte);
  int point = 7;
  if (others != 0) {
    point = std::countr_zero(others) / 8;
    const bool is_point = ((digits >> (8 * point)) & 0xff) == ('.' ^ '0');
    if (!is_point || (others & (others - 1)) != 0 || length == 1) return false;
    const std::uint64_t before = (std::uint64_t{1} << (8 * point)) - 1;
    digits = ((digits & before) << 8) | (digits & (~before << 8));
  }
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  digits = (digits * 10000 + (digits >> 32)) & 0xffffffff;
  value = static_cast<double>(static_cast<std::int64_t>((digits ^ (0 - negative)) + negative));
  if (others != 0) value /= powers_of_ten[point];
  return true;
}

}  // namespace tercet::lp::read
