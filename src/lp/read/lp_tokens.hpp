#pragma once

#include <cstdint>
#include <string_view>

namespace tercet::lp::read {

struct Token {
  enum class Kind : std::uint8_t { name, number, sign, less, greater, equal, colon, times, end };

  Kind kind = Kind::end;
  bool starts_line = false;
  std::string_view text;

  [[nodiscard]] bool is_relation() const {
    return kind == Kind::less || kind == Kind::greater || kind == Kind::equal;
  }
};

/// The tokens of a CPLEX LP file, with one of look-ahead. Blanks between tokens are optional.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  [[nodiscard]] const Token& current() const { return current_; }
  [[nodiscard]] const Token& following() const { return following_; }
  [[nodiscard]] bool at(Token::Kind kind) const { return current_.kind == kind; }

  /// Returns the current token and moves on.
  Token take();

 private:
  void scan(Token& token);
  bool skip_blanks();
  Token::Kind scan_relation();
  void scan_number();
  void scan_name();
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }

  std::string_view text_;
  std::size_t position_ = 0;
  Token current_;
  Token following_;
};

}  // namespace tercet::lp::read
