#pragma once

#include "search/database/database.hpp"
#include "search/database/make_database.hpp"
#include "search/options.hpp"

namespace tercet::search {

/// The database of a search, open on every rank. One given as FASTA is made for this run alone.
class DatabaseSource {
 public:
  /// Collective.
  DatabaseSource(const SearchOptions& options, Communicator& ranks);

  const Database& database() const { return *database_; }

 private:
  DraftDatabase draft_;
  std::optional<Database> database_;
};

}  // namespace tercet::search
