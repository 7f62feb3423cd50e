#include <xxhash.h>

#include <cstring>

#include "fuzz/targets.hpp"
#include "parallel/checkpoint/manifest.hpp"

namespace tercet::fuzz {

/// The bytes are tried as they are, and as the body behind a header with the right checksum.
void read_checkpoint(std::string_view bytes) {
  constexpr std::size_t header_bytes = 40;  // the checksum comes last
  const auto body = std::as_bytes(std::span(bytes));
  const std::uint64_t checksum = XXH3_64bits(body.data(), body.size());
  Bytes sealed = Manifest().encode();
  sealed.resize(header_bytes);
  std::memcpy(&sealed[header_bytes - sizeof checksum], &checksum, sizeof checksum);
  sealed.insert(sealed.end(), body.begin(), body.end());
  allowing_refusal("manifest", [&] { Manifest::decode(body, "manifest"); });
  // Damage cannot pass the checksum, so this refusal need not name the file.
  allowing_refusal("", [&] { Manifest::decode(sealed, "manifest"); });
}

}  // namespace tercet::fuzz
