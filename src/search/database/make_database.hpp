#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/deadline.hpp"
#include "core/output.hpp"
#include "parallel/communicator.hpp"
#include "search/seeds/built_index.hpp"

namespace tercet::search {

struct DatabaseOptions {
  std::vector<std::string> inputs;
  std::string path;
  /// A chunk ends with the sequence that takes it to this many residues.
  std::uint64_t chunk_size = 128 << 20;
  bool with_index = true;
  Clustering clustering = Clustering::where_it_wins;
  int threads = 1;
  std::uint64_t memory_bytes = UINT64_MAX;
  Deadline deadline = {};
};

struct DatabaseSummary {
  std::uint64_t sequences = 0;
  std::uint64_t residues = 0;
  std::uint64_t chunks = 0;
  std::uint64_t clustered_chunks = 0;
  std::uint64_t bytes = 0;
};

/// Collective. The first rank reads, and deals the chunks out to be masked, indexed and written.
/// The file's bytes do not depend on the ranks or threads.
DatabaseSummary make_database(const DatabaseOptions& options, Communicator& ranks);

/// A complete database under a draft name; it is deleted with `file` unless that is committed.
struct DraftDatabase {
  std::unique_ptr<OutputFile> file;  // on the first rank
  std::string path;
  DatabaseSummary summary;
};

/// As make_database(), short of giving the file its name.
DraftDatabase draft_database(const DatabaseOptions& options, Communicator& ranks);

}  // namespace tercet::search
