#pragma once

// Checksums show that a database is as it was written. These show that what was written fits
// together, so that no size or offset leads outside the file. Index entries are not examined.

#include "search/database/format.hpp"

namespace tercet::search::format {

/// Whether the chunk ends by `end`, and its sections have room for what it claims to hold.
bool fits(const ChunkRecord& record, std::uint64_t end);

/// Whether the three small sections of a chunk that fits() lead only to its own sequences.
bool is_consistent(const ChunkRecord& record, std::span<const std::uint32_t> starts,
                   std::span<const std::uint32_t> marks,
                   std::span<const std::uint32_t> title_offsets);

}  // namespace tercet::search::format
