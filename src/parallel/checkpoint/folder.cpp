#include "parallel/checkpoint/folder.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <vector>

#include "core/error.hpp"

namespace tercet {
namespace {

constexpr std::string_view checkpoint_stem = "tercet-checkpoint";

void check_written(bool succeeded, const std::string& path) {
  if (!succeeded) throw RunError("{}: cannot write: {}", path, std::strerror(errno));
}

bool matches_pattern(const std::string& ending, const char* pattern) {
  return fnmatch(pattern, ending.c_str(), FNM_EXTMATCH) == 0;
}

std::string blocks_ending(std::uint64_t stamp) { return fmt::format(".blocks-{:016x}-", stamp); }

}  // namespace

std::uint64_t new_stamp() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>()(entropy);
}

std::string CheckpointFolder::own_path(const std::string& ending) const {
  return path_ / (std::string(checkpoint_stem) + ending);
}

std::string CheckpointFolder::manifest_path() const { return own_path(""); }

std::string CheckpointFolder::journal_path(int number) const {
  return own_path(fmt::format(".journal-{}", number));
}

std::string CheckpointFolder::slot_path(int number) const {
  return own_path(fmt::format(".slot-{}", number));
}

std::string CheckpointFolder::blocks_path(std::uint64_t stamp, int rank) const {
  return own_path(blocks_ending(stamp) + std::to_string(rank));
}

void CheckpointFolder::claim() {
  std::error_code error;
  std::filesystem::create_directories(path_, error);
  if (error) throw InputError("{}: cannot keep checkpoints there: {}", name(), error.message());
  const int descriptor = ::open(own_path(".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    throw InputError("{}: cannot keep checkpoints there: {}", name(), std::strerror(errno));
  }
  lock_.emplace(descriptor, name());
  // Some parallel file systems are mounted without locks; that is no reason to refuse them.
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError("{}: another run is keeping its checkpoint there", name());
  }
}

void CheckpointFolder::require_visible() const {
  if (access(own_path(".lock").c_str(), F_OK) != 0) {
    throw InputError("{}: the checkpoint folder must be one that all ranks see", name());
  }
}

File CheckpointFolder::open(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  check_written(descriptor >= 0, path);
  return {descriptor, path};
}

void CheckpointFolder::make_durable(const File& file) const {
  check_written(fsync(file.descriptor()) == 0, file.name());
  sync_names();
}

void CheckpointFolder::sync_names() const {
  const File folder = File::open_to_read(std::filesystem::absolute(path_));
  check_written(fsync(folder.descriptor()) == 0 || errno == EINVAL, name());
}

void CheckpointFolder::replace(const std::string& path, std::span<const std::byte> bytes) const {
  const std::string draft_path = own_path(fmt::format(".draft-{:016x}", new_stamp()));
  File draft = open(draft_path);
  draft.write(bytes);
  check_written(fsync(draft.descriptor()) == 0, draft_path);
  draft.close();
  check_written(rename(draft_path.c_str(), path.c_str()) == 0, path);
  sync_names();
}

template <class Predicate>
void CheckpointFolder::remove_own_if(Predicate has_unwanted_ending) const {
  std::error_code ignored;
  std::vector<std::string> unwanted;
  for (const auto& entry : std::filesystem::directory_iterator(path_, ignored)) {
    const std::string file = entry.path().filename();
    if (file.starts_with(checkpoint_stem) &&
        has_unwanted_ending(file.substr(checkpoint_stem.size()))) {
      unwanted.push_back(entry.path());
    }
  }
  for (const std::string& path : unwanted) unlink(path.c_str());
}

void CheckpointFolder::remove_blocks_except(std::optional<std::uint64_t> stamp) const {
  remove_own_if([&](const std::string& ending) {
    return matches_pattern(ending, ".blocks-+([0-9a-f])-+([0-9])") &&
           !(stamp && ending.starts_with(blocks_ending(*stamp)));
  });
}

void CheckpointFolder::remove_leftovers(bool slots_too) const {
  remove_own_if([=](const std::string& ending) {
    return matches_pattern(ending, ".draft-+([0-9a-f])") ||
           (slots_too && matches_pattern(ending, ".slot-+([0-9])"));
  });
}

void CheckpointFolder::remove_all() {
  unlink(manifest_path().c_str());  // first, so that it never names a file that is gone
  remove_blocks_except(std::nullopt);
  remove_leftovers(true);
  remove_own_if([](const std::string& ending) {
    return matches_pattern(ending, ".@(journal-+([0-9])|lock)");
  });
  lock_.reset();
}

}  // namespace tercet
