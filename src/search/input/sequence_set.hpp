#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "search/alphabet.hpp"

namespace tercet::search {

/// Sequences as they were read: residues or bases, with their header lines.
struct SequenceSet {
  std::size_t size() const { return letter_starts.size() - 1; }

  std::span<const std::uint8_t> sequence(std::size_t index) const {
    return std::span(letters).subspan(letter_starts[index],
                                      letter_starts[index + 1] - letter_starts[index]);
  }
  std::string_view title(std::size_t index) const {
    return std::string_view(titles).substr(title_starts[index],
                                           title_starts[index + 1] - title_starts[index]);
  }
  /// Makes a sequence of the letters and title text added since the last one.
  void finish_sequence() {
    letter_starts.push_back(letters.size());
    title_starts.push_back(titles.size());
  }
  void clear() {
    letters.clear();
    titles.clear();
    letter_starts = title_starts = {0};
  }
  std::size_t bytes() const {
    return letters.size() + titles.size() + 2 * sizeof(std::uint64_t) * size();
  }

  /// Calls visit(array) on each of the arrays, to send or receive them.
  template <class Visit>
  void for_each_array(Visit visit) {
    visit(letters);
    visit(letter_starts);
    visit(titles);
    visit(title_starts);
  }

  std::vector<std::uint8_t> letters;
  std::vector<std::uint64_t> letter_starts{0};
  std::string titles;
  std::vector<std::uint64_t> title_starts{0};
};

/// A title's first word. The reader has turned tabs and other controls into spaces.
inline std::string_view name_in(std::string_view title) { return title.substr(0, title.find(' ')); }

}  // namespace tercet::search
