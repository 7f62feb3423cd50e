#pragma once

#include <array>
#include <optional>

#include "parallel/checkpoint/checkpoint.hpp"
#include "search/results/best_hits.hpp"
#include "search/results/result_file.hpp"
#include "search/results/sam_spool.hpp"

namespace tercet::search {

/// A search's output files. Every member is collective.
class RowWriter {
 public:
  /// Opens them.
  RowWriter(const SearchOptions& options, Communicator& ranks);

  /// Writes what the checkpoint holds, or else `header`. All later text goes to it too.
  void start(const std::string& header, Checkpoint& checkpoint);
  /// Writes every rank's rows, in rank order.
  void append(const Rows& rows);
  /// Gives the files their names, with ".partial" added unless `is_complete`.
  void commit(bool is_complete);

 private:
  void open_files();
  void share_file();
  void write(int output, std::string_view text);
  void record(int output, std::string_view text);
  void append_through_root(int output, std::span<const std::string> pieces);
  void append_side_by_side(std::span<const std::string> pieces);

  const SearchOptions& options_;
  Communicator& ranks_;
  std::array<std::string, Rows::outputs> paths_;
  std::array<std::optional<ResultFile>, Rows::outputs> files_;  // on the first rank
  std::optional<SamSpool> spool_;
  Checkpoint* checkpoint_ = nullptr;
  std::unique_ptr<SharedFile> shared_;  // the hits' draft, where each rank writes its own rows
  std::uint64_t shared_bytes_ = 0;
};

}  // namespace tercet::search
