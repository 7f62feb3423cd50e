#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace tercet::cli {

/// A command's flags, bound to the variables that receive them. Names are "long" or "long,s".
/// `help` states the default; a variable keeps its value where its flag is absent.
class Options {
 public:
  Options();
  ~Options();

  /// Later flags are listed under `title` in the help.
  void group(const std::string& title);
  /// Later flags, until the next group, are left out of the help.
  void unlisted_group();

  void flag(const char* name, bool& target, const char* help);
  void text(const char* name, const char* value_name, std::string& target, const char* help);
  /// May be repeated, and may be followed by several values.
  void texts(const char* name, const char* value_name, std::vector<std::string>& target,
             const char* help);
  /// As texts(), but may also stand alone; given() tells whether it did.
  void optional_texts(const char* name, const char* value_name, std::vector<std::string>& target,
                      const char* help);
  void real(const char* name, const char* value_name, double& target, double least, double most,
            const char* help);
  /// A count that may end in K, M, G or T.
  void size(const char* name, const char* value_name, std::uint64_t& target, const char* help);

  template <class Integer>
  void integer(const char* name, const char* value_name, Integer& target, std::int64_t least,
               std::int64_t most, const char* help) {
    value(name, value_name, help, [=, &target](const std::string& word) {
      target = static_cast<Integer>(integer_between(word, least, most));
    });
  }

  /// One of a few words, each of which stands for a value.
  template <class Value>
  void choice(const char* name, Value& target, std::vector<std::pair<std::string, Value>> words,
              const char* help) {
    std::string listed;
    for (const auto& word : words) listed += (listed.empty() ? "" : "|") + word.first;
    value(name, listed.c_str(), help, [=, &target](const std::string& given_word) {
      const auto found =
          std::ranges::find(words, given_word, &std::pair<std::string, Value>::first);
      if (found == words.end()) throw InputError("expected one of {}", listed);
      target = found->second;
    });
  }

  /// Hands the flag's value to `take`, which throws an InputError that says what it expects.
  void value(const char* name, const char* value_name, const char* help,
             std::function<void(const std::string&)> take);

  /// The next argument that belongs to no flag.
  void positional(std::string& target);
  /// All the further ones, and whatever follows "--".
  void remaining(std::vector<std::string>& target);

  /// Makes `-letter` another short form of a flag.
  void alias(char letter, const char* long_name);
  /// A flag given twice is then no error, as in DIAMOND.
  void let_last_value_win();

  void parse(std::span<const std::string> arguments);
  /// After parse(): throws unless this flag, by its long name, was given.
  void require(const char* name) const;
  bool given(const char* name) const;
  std::string help() const;

  struct Description {
    std::string names;  // as "--out, -o"
    std::string value_name;
    std::string help;
  };
  std::vector<Description> descriptions() const;

 private:
  static std::int64_t integer_between(const std::string& word, std::int64_t least,
                                      std::int64_t most);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tercet::cli
