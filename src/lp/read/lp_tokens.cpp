#include "lp/read/lp_tokens.hpp"

#include <array>

#include "lp/read/syntax.hpp"

namespace tercet::lp::read {
namespace {

constexpr std::array<bool, 256> ends_name = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c <= ' '; ++c) table[c] = true;
  for (const unsigned char c : std::string_view("+-<>=:*^[\\")) table[c] = true;
  return table;
}();

}  // namespace

Tokens::Tokens(std::string_view text) : text_(text) {
  scan(current_);
  current_.starts_line = true;
  scan(following_);
}

Token Tokens::take() {
  const Token taken = current_;
  current_ = following_;
  scan(following_);
  return taken;
}

/// Returns whether a line ended on the way.
bool Tokens::skip_blanks() {
  bool new_line = false;
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (c == '\\') {
      position_ = std::min(text_.find('\n', position_), text_.size());
      continue;
    }
    if (!is_blank(c)) return new_line;
    new_line = new_line || c == '\n';
    ++position_;
  }
  return true;
}

void Tokens::scan(Token& token) {
  using enum Token::Kind;
  token.starts_line = skip_blanks();
  const std::size_t start = position_;
  const char c = peek();
  if (position_ == text_.size()) {
    token.kind = end;
  } else if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
    token.kind = number;
    scan_number();
  } else if (c == '-' && peek(1) == '>') {
    refuse(text_.substr(start, 2), "{} makes an indicator constraint, which is not linear");
  } else if (c == '+' || c == '-' || c == ':' || c == '*') {
    token.kind = c == ':' ? colon : (c == '*' ? times : sign);
    ++position_;
  } else if (c == '<' || c == '>' || c == '=') {
    token.kind = scan_relation();
  } else if (c == '[' || c == '^') {
    refuse(text_.substr(start, 1), "{} belongs to a quadratic term, which is not linear");
  } else if (c == ',' || c == ';') {
    refuse(text_.substr(start, 1),
           "unexpected {}: CPLEX LP format has decimal points and no separators");
  } else {
    token.kind = name;
    scan_name();
  }
  token.text = {text_.data() + start, position_ - start};
}

Token::Kind Tokens::scan_relation() {
  char c = text_[position_++];
  if (c == '=' && (peek() == '<' || peek() == '>')) {
    c = text_[position_++];
  } else if (peek() == '=') {
    ++position_;
  }
  if (c == '=') return Token::Kind::equal;
  return c == '<' ? Token::Kind::less : Token::Kind::greater;
}

void Tokens::scan_number() {
  while (is_digit(peek()) || peek() == '.') ++position_;
  const std::size_t first_digit = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
  std::size_t after = first_digit;
  while (is_digit(peek(after))) ++after;
  // "2d+3y" and "2d1" are terms; only Fortran's full form, as in "2.5D+01 x", is an exponent.
  const bool is_fortran =
      (peek() == 'D' || peek() == 'd') && first_digit == 2 && after >= 4 && is_blank(peek(after));
  if (is_fortran || ((peek() == 'e' || peek() == 'E') && after > first_digit)) position_ += after;
}

/// A name may end in subscripts, as in x[-1,2].
void Tokens::scan_name() {
  while (true) {
    while (!ends_name[static_cast<unsigned char>(peek())]) ++position_;
    if (peek() != '[') return;
    while (!is_blank(peek()) && peek() != ']') ++position_;
  }
}

}  // namespace tercet::lp::read
