#include "core/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

#include "core/error.hpp"

namespace tercet {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t output_buffer_bytes = 1 << 16;

std::array<std::atomic<const char*>, 16> open_drafts;

void replace_open_draft(const char* old_entry, const char* new_entry) {
  for (auto& slot : open_drafts) {
    const char* expected = old_entry;
    if (slot.compare_exchange_strong(expected, new_entry)) return;
  }
}

const std::string& unless_an_input(const std::string& path, std::span<const std::string> inputs) {
  std::error_code absent;
  const fs::path place = path == "-" ? "/dev/stdout" : path;
  if (!fs::is_regular_file(place, absent)) return path;
  for (const std::string& input : inputs) {
    if (fs::equivalent(place, input == "-" ? "/dev/stdin" : input, absent)) {
      throw InputError("{}: the output would overwrite the input {}",
                       path == "-" ? "standard output" : path, input);
    }
  }
  return path;
}

/// Follows links, also one whose target does not exist yet, so that renaming keeps them.
fs::path link_target(fs::path path) {
  constexpr int most_links = 40;
  std::error_code absent;
  for (int i = 0; i < most_links && fs::is_symlink(path, absent); ++i) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(const std::string& path, std::span<const std::string> inputs)
    : file_(open(unless_an_input(path, inputs))) {}

File OutputFile::open(const std::string& path) {
  if (path.empty()) throw InputError("an output's name is empty");
  if (path == "-" || path == "/dev/stdout") return {dup(STDOUT_FILENO), "standard output"};
  if (path == "/dev/stderr") return {dup(STDERR_FILENO), "standard error"};
  std::error_code ignored;
  const fs::file_status earlier = fs::status(path, ignored);
  if (fs::exists(earlier)) {
    File existing = File::open_to_write(path, path);
    if (!fs::is_regular_file(earlier) || path.starts_with("/dev/fd/")) return existing;
  }
  const fs::path place = link_target(path);
  const fs::path draft =
      place.parent_path() / fmt::format(".tercet-{:08x}", std::random_device()());
  const int descriptor = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw InputError("{}: cannot write: {}", path, std::strerror(errno));
  if (fs::exists(earlier)) fs::permissions(draft, earlier.permissions(), ignored);
  final_path_ = place;
  draft_path_ = draft;
  replace_open_draft(nullptr, draft_path_.c_str());
  return {descriptor, path};
}

OutputFile::~OutputFile() {
  if (draft_path_.empty()) return;
  unlink(draft_path_.c_str());
  replace_open_draft(draft_path_.c_str(), nullptr);
}

void OutputFile::claim_among(std::vector<std::string>& others) const {
  if (draft_path_.empty()) return;
  for (const std::string& other : others) {
    if (same_place(other, final_path_)) {
      throw InputError("{}: named as two different files of this run", file_.name());
    }
  }
  others.push_back(final_path_);
}

void OutputFile::write(std::string_view text) {
  if (buffer_.size() + text.size() > output_buffer_bytes) flush();
  if (text.size() > output_buffer_bytes) return file_.write(std::as_bytes(std::span(text)));
  buffer_ += text;
}

void OutputFile::flush() {
  file_.write(std::as_bytes(std::span(buffer_)));
  buffer_.clear();
}

void OutputFile::commit(std::string_view suffix) {
  flush();
  file_.close();
  if (draft_path_.empty()) return;
  if (rename(draft_path_.c_str(), final_path_.append(suffix).c_str()) != 0) {
    throw RunError("{}: cannot write: {}", final_path_, std::strerror(errno));
  }
}

bool same_place(const std::string& first, const std::string& second) {
  std::error_code ignored;
  const auto place = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  return place(first) == place(second);
}

void remove_drafts() {
  for (const auto& slot : open_drafts) {
    if (const char* path = slot.load()) unlink(path);
  }
}

}  // namespace tercet
