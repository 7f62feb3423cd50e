#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "core/file.hpp"

namespace tercet::search {

/// SAM's header must list the subjects of its records, and a whole database's may be billions. So
/// the records wait in a nameless file until it is known which subjects were hit.
class SamSpool {
 public:
  explicit SamSpool(const std::filesystem::path& folder);

  /// `text` need not end with a line.
  void add(std::string_view text);
  /// Hands `take` the header and then the records, in pieces.
  void replay(const std::function<void(std::string_view)>& take) const;

 private:
  void note_subject(std::string_view record);

  File file_;
  std::string unfinished_line_;
  std::unordered_set<std::string> subjects_;
  std::string subject_lines_;
};

}  // namespace tercet::search
