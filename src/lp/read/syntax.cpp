#include "lp/read/syntax.hpp"

#include <cmath>

namespace tercet::lp::read {
namespace {

double parse_any_number(std::string_view token) {
  const std::optional<double> number = parse_double(token);
  if (number && !std::isnan(*number)) return *number;
  if (token.find(',') != std::string_view::npos) {
    refuse(token, "{} is not a number: write a decimal point, and no thousands separator");
  }
  refuse(token, "{} is not a number");
}

}  // namespace

void refuse(std::string_view token, std::string_view cause) {
  throw SyntaxError{token.data(), fmt::format(fmt::runtime(cause), excerpt(token))};
}

InputError described(const SyntaxError& error, std::string_view text, const std::string& file) {
  const auto line = 1 + std::count(text.data(), error.place, '\n');
  return InputError("{}: line {}: {}", file, line, error.cause);
}

std::optional<bool> names_maximum(std::string_view word) {
  for (const std::string_view ending : {"", "IMIZE", "IMISE", "IMUM"}) {
    if (word.size() < 3 || !is_keyword(word.substr(3), ending)) continue;
    if (is_keyword(word.substr(0, 3), "MAX")) return true;
    if (is_keyword(word.substr(0, 3), "MIN")) return false;
  }
  return std::nullopt;
}

double parse_coefficient(std::string_view token) {
  const double number = parse_any_number(token);
  if (std::abs(number) >= huge) refuse(token, "the coefficient {} is not below 1e20 in size");
  return number;
}

double parse_bound(std::string_view token) {
  const double number = parse_any_number(token);
  return std::abs(number) >= huge ? std::copysign(infinity, number) : number;
}

void require_attainable(double lower, double upper, std::string_view token) {
  if (lower < infinity && upper > -infinity) return;
  refuse(token, "at {}, a lower bound becomes +infinity or an upper bound -infinity");
}

void require_within_limit(std::size_t count, const char* place) {
  constexpr std::size_t limit = 500'000'000;
  if (count <= limit) return;
  throw SyntaxError{place, "the model has over 500 million rows, columns or entries"};
}

}  // namespace tercet::lp::read
