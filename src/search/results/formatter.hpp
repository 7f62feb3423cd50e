#pragma once

#include <memory>
#include <string>

#include "search/database/database.hpp"
#include "search/options.hpp"
#include "search/results/hit_list.hpp"

namespace tercet::search {

/// What a row is likely to take in memory, less the query's title.
struct RowSize {
  static constexpr std::uint64_t bookkeeping_bytes = sizeof(Hit);

  std::uint64_t fixed_bytes;
  std::uint64_t bytes_a_residue;
};

/// One layout of the output. Its text must not depend on file names, ranks or the time.
class Formatter {
 public:
  virtual ~Formatter() = default;

  virtual std::string header(const Database& database) const = 0;
  /// The text that a hit keeps until its query is finished.
  virtual void append_row(const Row& row, std::string& text) const = 0;
  /// For a query with hits.
  virtual void append_hits(const Query& /*query*/, const HitList& list, std::string& text) const {
    for (const Hit& hit : list.hits()) text += list.text_of(hit);
  }
  virtual void append_unaligned(const Query& query, std::string& text) const = 0;
  virtual RowSize row_size(std::uint64_t subject_title_size) const = 0;
};

std::unique_ptr<Formatter> make_table_formatter(const SearchOptions& options);
std::unique_ptr<Formatter> make_pairwise_formatter(Molecule queries);
std::unique_ptr<Formatter> make_sam_formatter();

inline std::unique_ptr<Formatter> make_formatter(const SearchOptions& options) {
  if (options.layout == Layout::table) return make_table_formatter(options);
  return options.layout == Layout::sam ? make_sam_formatter()
                                       : make_pairwise_formatter(options.molecule);
}

}  // namespace tercet::search
