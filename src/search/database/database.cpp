#include "search/database/database.hpp"

#include <algorithm>

#include "search/database/layout.hpp"

namespace tercet::search {
namespace {

InputError not_a_database(const std::string& name, std::string_view start) {
  if (start.starts_with("\x6d\x18\xee\x15\xa4\xf8\x4a\x02")) {
    return InputError(
        "{0}: this is a DIAMOND database; convert it with: diamond getseq --db {0} | "
        "tercet makedb --in - --db NEW",
        name);
  }
  return InputError("{}: not a tercet database; make one from FASTA with tercet makedb", name);
}

}  // namespace

Database::Database(const std::string& path) : file_(File::open_to_read(path)) {
  read_header();
  chunks_.resize(header_.chunks);
  file_.read_at(header_.table_offset, std::as_writable_bytes(std::span(chunks_)));
  if (format::checksum(std::as_bytes(chunks())) != header_.table_checksum) {
    throw damaged("the list of chunks");
  }
  for (const format::ChunkRecord& record : chunks_) {
    if (!format::fits(record, header_.table_offset)) throw malformed("the list of chunks");
  }
}

void Database::read_header() {
  const auto bytes = std::as_writable_bytes(std::span(&header_, 1));
  file_.read_at(0, bytes.first(std::min(bytes.size(), file_.size())));
  if (header_.magic != format::magic) {
    throw not_a_database(file_.name(), {header_.magic.data(), header_.magic.size()});
  }
  if (header_.version > format::version) {
    throw InputError(
        "{}: the database has format {}, and this tercet reads up to {}; use a newer tercet",
        file_.name(), header_.version, format::version);
  }
  if (header_.checksum != format::checksum(header_)) throw damaged("the header");
  if (std::max(header_.table_offset, header_.chunks) >> 55 != 0) throw malformed("the header");
  const std::uint64_t size = header_.table_offset + header_.chunks * sizeof(format::ChunkRecord);
  if (file_.size() < size) {
    throw InputError("{}: the database is cut short: {} of {} bytes", file_.name(), file_.size(),
                     size);
  }
}

InputError Database::malformed(std::string_view part) const {
  return InputError("{}: the database is damaged: the sizes in {} do not add up; make it again",
                    file_.name(), part);
}

InputError Database::damaged(std::string_view part) const {
  return InputError("{}: the database is damaged: {} fails its checksum; copy or make it again",
                    file_.name(), part);
}

}  // namespace tercet::search
