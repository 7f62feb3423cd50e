#include "parallel/checkpoint/identity.hpp"

#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "core/file.hpp"
#include "parallel/agreement.hpp"

namespace tercet {
namespace {

constexpr std::uint64_t hashed_piece_bytes = 1 << 20;

File open_repeatable(const std::string& path) {
  std::error_code absent;
  if (path == "-" || std::filesystem::is_other(path, absent)) {
    throw InputError("{}: a pipe cannot be checkpointed, since a resumed run reads it again",
                     path == "-" ? "standard input" : path);
  }
  return File::open_to_read(path);
}

/// The sum over this rank's pieces of their hashes, each seeded with its place.
std::uint64_t hash_of_share(const File& file, const Communicator& ranks) {
  const std::uint64_t size = file.size();
  const std::uint64_t pieces = (size + hashed_piece_bytes - 1) / hashed_piece_bytes;
  const std::uint64_t end = pieces * (ranks.rank() + 1) / ranks.size();
  std::uint64_t sum = 0;
  Bytes buffer;
  for (std::uint64_t piece = pieces * ranks.rank() / ranks.size(); piece < end; ++piece) {
    buffer.resize(std::min(hashed_piece_bytes, size - piece * hashed_piece_bytes));
    file.read_at(piece * hashed_piece_bytes, buffer);
    sum += XXH3_64bits_withSeed(buffer.data(), buffer.size(), piece);
  }
  return sum;
}

/// The same on any number of ranks.
std::string fingerprint(const std::string& path, Communicator& ranks) {
  std::uint64_t size = 0;
  std::uint64_t share = 0;
  agreed(ranks, [&] {
    const File file = open_repeatable(path);
    size = file.size();
    share = hash_of_share(file, ranks);
  });
  // In halves, since the reduction is signed and must not overflow.
  const std::uint64_t high = ranks.allreduce_value(share >> 32, Reduction::sum);
  const std::uint64_t low = ranks.allreduce_value(share & 0xffffffff, Reduction::sum);
  return fmt::format("{} bytes with hash {:016x}", size, (high << 32) + low);
}

std::string value_of(const std::vector<Fact>& facts, const std::string& name) {
  std::string joined;
  for (const Fact& fact : facts) {
    if (fact.name == name) joined += (joined.empty() ? "" : ", ") + fact.value;
  }
  return joined.empty() ? "absent" : joined;
}

}  // namespace

std::vector<Fact> Identity::facts(Communicator& ranks) const {
  std::vector<Fact> all = facts_;
  for (const Fact& file : files_) all.push_back({file.name, fingerprint(file.value, ranks)});
  return all;
}

std::string first_difference(const std::vector<Fact>& saved, const std::vector<Fact>& current) {
  for (const auto* facts : {&saved, &current}) {
    for (const Fact& fact : *facts) {
      const std::string was = value_of(saved, fact.name);
      const std::string is = value_of(current, fact.name);
      if (was != is) return fmt::format("{} was {} and is now {}", fact.name, was, is);
    }
  }
  return {};
}

}  // namespace tercet
