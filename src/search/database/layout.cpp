#include "search/database/layout.hpp"

#include <algorithm>
#include <functional>

namespace tercet::search::format {

bool fits(const ChunkRecord& record, std::uint64_t end) {
  const std::uint64_t table_bytes = (record.sequence_count + 1) * sizeof(std::uint32_t);
  return record.offset % chunk_alignment == 0 && record.offset <= end &&
         std::ranges::max(record.section_bytes) <= end &&
         record.total_bytes() <= end - record.offset && record.sequence_count > 0 &&
         record.sequence_count < end && record.section_bytes[sequence_starts] == table_bytes &&
         record.section_bytes[title_starts] == table_bytes;
}

bool is_consistent(const ChunkRecord& record, std::span<const std::uint32_t> starts,
                   std::span<const std::uint32_t> marks,
                   std::span<const std::uint32_t> title_offsets) {
  const std::uint64_t end = starts.back();
  const bool tables_fit =
      starts.front() == end_padding && end + end_padding == record.section_bytes[residues] &&
      std::ranges::adjacent_find(starts, std::greater_equal()) == starts.end() &&
      std::ranges::is_sorted(title_offsets) &&
      title_offsets.back() <= record.section_bytes[titles] &&
      marks.size() == (end - 1) / landmark_spacing + 1;
  if (!tables_fit || marks.front() != 0) return false;
  for (std::size_t i = 1; i < marks.size(); ++i) {
    if (marks[i] >= record.sequence_count || starts[marks[i]] > i * landmark_spacing) return false;
  }
  return true;
}

}  // namespace tercet::search::format
