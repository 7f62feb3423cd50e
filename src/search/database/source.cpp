#include "search/database/source.hpp"

#include <filesystem>

#include "core/input.hpp"
#include "parallel/agreement.hpp"
#include "search/scratch_folder.hpp"

namespace tercet::search {
namespace {

/// A database must be mapped, so a pipe can only be FASTA.
bool holds_fasta(const std::string& path) {
  std::error_code absent;
  if (path == "-" || std::filesystem::is_other(path, absent)) return true;
  InputStream stream(path);
  std::string start(256, ' ');
  stream.read(start);
  const std::string_view text = without_byte_order_mark(start, path);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string::npos && text.find_first_of(">;#") == first;
}

/// With no index, the file is a tenth of the size, and the hits are the same.
DatabaseOptions temporary_database(const SearchOptions& search, const Communicator& ranks) {
  DatabaseOptions options;
  options.inputs = {search.database};
  options.path = scratch_folder(search, ranks.size() > 1) / "temporary database";
  options.with_index = false;
  options.threads = search.threads;
  options.memory_bytes = search.memory_bytes;
  options.deadline = search.deadline;
  return options;
}

}  // namespace

DatabaseSource::DatabaseSource(const SearchOptions& options, Communicator& ranks) {
  bool is_fasta = false;
  agreed_on_root(ranks, [&] { is_fasta = holds_fasta(options.database); });
  if (ranks.broadcast_value(is_fasta))
    draft_ = draft_database(temporary_database(options, ranks), ranks);
  agreed(ranks, [&] { database_.emplace(draft_.path.empty() ? options.database : draft_.path); });
  const std::uint64_t first = ranks.broadcast_value(database_->fingerprint());
  agreed(ranks, [&] {
    if (database_->fingerprint() != first)
      throw InputError("{}: the ranks see different databases under this name", options.database);
  });
}

}  // namespace tercet::search
