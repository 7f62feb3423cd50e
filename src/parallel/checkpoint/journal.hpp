#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/file.hpp"
#include "parallel/checkpoint/manifest.hpp"

struct XXH3_state_s;

namespace tercet {

/// A copy of an output that only grows, so that a save need not write it all again.
class Journal {
 public:
  /// Verifies the file up to `mark`, and drops what was appended after that save.
  Journal(const std::string& path, JournalMark mark);

  void append(std::string_view text);
  /// Hands `take` the whole content, in pieces.
  void replay(const std::function<void(std::string_view)>& take) const;

  JournalMark mark() const;
  const File& file() const { return file_; }

 private:
  File file_;
  std::uint64_t bytes_;
  std::shared_ptr<XXH3_state_s> hash_;
};

}  // namespace tercet
