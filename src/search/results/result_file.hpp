#pragma once

#include <optional>

#include "core/output.hpp"
#include "search/options.hpp"

namespace tercet::search {

/// An output that threads compress in members of a fixed size, so that its bytes do not depend on
/// how the text arrives.
class ResultFile {
 public:
  ResultFile(const std::string& path, std::span<const std::string> inputs, Compression compression,
             int threads)
      : file_(path, inputs), compression_(compression), threads_(threads) {}

  void write(std::string_view text);
  /// Writes all that waits, so that a full disk shows before any output is committed.
  void finish();
  void commit(std::string_view suffix) { file_.commit(suffix); }
  const std::string& draft_path() const { return file_.draft_path(); }

 private:
  void compress_waiting(std::size_t members);

  OutputFile file_;
  Compression compression_;
  int threads_;
  std::string waiting_;
};

}  // namespace tercet::search
