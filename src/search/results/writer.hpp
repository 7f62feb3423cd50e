#pragma once

#include <optional>

#include "core/output.hpp"
#include "parallel/communicator.hpp"
#include "search/options.hpp"
#include "search/results/best_hits.hpp"

namespace tercet::search {

/// The output, which the first rank writes. Every member is collective.
class RowWriter {
 public:
  RowWriter(const SearchOptions& options, Communicator& ranks);

  /// Writes every rank's rows, in rank order.
  void append(const Rows& rows);
  void commit(std::string_view suffix);

 private:
  Communicator& ranks_;
  std::optional<OutputFile> file_;
};

}  // namespace tercet::search
