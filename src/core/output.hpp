#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.hpp"

namespace tercet {

/// An output that appears whole or not at all: it is written under a draft name beside its place
/// and renamed by commit(). Standard output ("-"), pipes and devices are written straight through.
/// Construct it before the work starts, so that an unwritable place is found early.
class OutputFile {
 public:
  /// Refuses a `path` that names one of `inputs`.
  explicit OutputFile(const std::string& path, std::span<const std::string> inputs = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Adds this file to the run's others, unless it would replace one of them.
  void claim_among(std::vector<std::string>& others) const;

  void write(std::string_view text);
  void write(std::span<const std::byte> bytes) {
    write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  /// Finds a full disk now. Outputs that belong together are all flushed before any is committed.
  void flush();
  /// Commits under the name with `suffix` added, where there is one.
  void commit(std::string_view suffix = {});

  /// Where other ranks may write until commit(); empty for an output written straight through.
  const std::string& draft_path() const { return draft_path_; }

 private:
  File open(const std::string& path);

  std::string final_path_;
  std::string draft_path_;
  std::string buffer_;
  File file_;
};

/// Whether two paths lead to one place, where there need not be a file yet.
bool same_place(const std::string& first, const std::string& second);

/// Deletes the drafts of all open outputs. Safe in a signal handler.
void remove_drafts();

}  // namespace tercet
