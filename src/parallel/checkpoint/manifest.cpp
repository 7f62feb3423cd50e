#include "parallel/checkpoint/manifest.hpp"

#include <xxhash.h>

#include <array>

#include "core/packing.hpp"

namespace tercet {
namespace {

struct ManifestHeader {
  std::array<char, 24> magic = {"tercet checkpoint\n"};
  std::uint64_t format = 1;
  std::uint64_t checksum = 0;  // XXH3 of all that follows
};

}  // namespace

Bytes sealed(std::span<const std::byte> body) {
  Bytes bytes = Packer(ManifestHeader{.checksum = XXH3_64bits(body.data(), body.size())}).bytes();
  bytes.insert(bytes.end(), body.begin(), body.end());
  return bytes;
}

std::span<const std::byte> unsealed(std::span<const std::byte> bytes, const std::string& path) {
  const ManifestHeader expected;
  ManifestHeader header;
  if (bytes.size() < sizeof header) throw damaged_checkpoint(path);
  Unpacker(bytes).get(header);
  if (header.magic != expected.magic) throw InputError("{}: not a checkpoint of tercet", path);
  if (header.format != expected.format) {
    throw InputError("{}: a checkpoint of format {}; this version of tercet reads format {}", path,
                     header.format, expected.format);
  }
  const auto body = bytes.subspan(sizeof header);
  if (header.checksum != XXH3_64bits(body.data(), body.size())) throw damaged_checkpoint(path);
  return body;
}

Bytes Manifest::encode() const {
  Packer body(stamp, save_seconds, state, blocks, journals, std::uint64_t{facts.size()});
  for (const Fact& fact : facts) body.put(fact.name, fact.value);
  return sealed(body.bytes());
}

Manifest Manifest::decode(std::span<const std::byte> bytes, const std::string& path) {
  Unpacker body(unsealed(bytes, path));
  Manifest saved;
  std::uint64_t facts = 0;
  body.get(saved.stamp, saved.save_seconds, saved.state, saved.blocks, saved.journals, facts);
  while (saved.facts.size() < facts) {
    Fact& fact = saved.facts.emplace_back();
    body.get(fact.name, fact.value);
  }
  return saved;
}

InputError damaged_checkpoint(const std::string& path) {
  return InputError("{}: the checkpoint is damaged; delete its files to start again", path);
}

}  // namespace tercet
