#include "search/results/sam_spool.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/error.hpp"

namespace tercet::search {
namespace {

File nameless_file(const std::filesystem::path& folder) {
  std::string path = folder / ".tercet-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) throw InputError("{}: cannot write: {}", path, std::strerror(errno));
  unlink(path.c_str());
  return {descriptor, path};
}

std::string_view sam_field(std::string_view record, int number) {
  for (; number > 0; --number) record.remove_prefix(record.find('\t') + 1);
  return record.substr(0, record.find('\t'));
}

}  // namespace

SamSpool::SamSpool(const std::filesystem::path& folder) : file_(nameless_file(folder)) {}

void SamSpool::add(std::string_view text) {
  file_.write(std::as_bytes(std::span(text)));
  std::string_view rest = unfinished_line_ += text;
  for (std::size_t end = 0; (end = rest.find('\n')) != std::string::npos;
       rest.remove_prefix(end + 1))
    note_subject(rest.substr(0, end));
  unfinished_line_ = std::string(rest);
}

void SamSpool::note_subject(std::string_view record) {
  constexpr int name_field = 2;
  constexpr int length_field = 13;
  const std::string_view name = sam_field(record, name_field);
  if (name == "*" || !subjects_.emplace(name).second) return;
  const std::string_view length = sam_field(record, length_field).substr(std::strlen("ZL:i:"));
  subject_lines_ += fmt::format("@SQ\tSN:{}\tLN:{}\n", name, length);
}

void SamSpool::replay(const std::function<void(std::string_view)>& take) const {
  constexpr std::uint64_t piece_bytes = 1 << 20;
  take("@HD\tVN:1.6\tSO:unsorted\tGO:query\n");
  take(subject_lines_);
  take("@PG\tID:tercet\tPN:tercet\n");
  std::string piece;
  for (std::uint64_t offset = 0, size = file_.size(); offset < size; offset += piece.size()) {
    piece.resize(std::min(piece_bytes, size - offset));
    file_.read_at(offset, std::as_writable_bytes(std::span(piece)));
    take(piece);
  }
}

}  // namespace tercet::search
