#include "search/database/chunk_image.hpp"

#include <algorithm>

#include "core/stage_timer.hpp"
#include "search/scoring/masking.hpp"

namespace tercet::search {
namespace {

/// In a smaller chunk the table of keys would push the size past 12 bytes a residue; a search
/// indexes such a chunk in a few hundredths of a second.
constexpr std::size_t least_indexed_residues = 2'000'000;

template <class Container>
std::span<const std::byte> bytes_of(const Container& values) {
  return std::as_bytes(std::span(values));
}

}  // namespace

ChunkImage::ChunkImage(SequenceSet proteins, bool with_index, Clustering clustering, int threads) {
  record_.sequence_count = proteins.size();
  record_.residue_count = proteins.letters.size();
  lay_out(proteins, threads);
  titles_ = std::move(proteins.titles);
  title_starts_.assign(proteins.title_starts.begin(), proteins.title_starts.end());
  proteins = {};
  if (with_index &&
      (record_.residue_count >= least_indexed_residues || clustering == Clustering::always)) {
    index_.emplace(residues_, starts_, clustering, threads);
  }
  list_sections();
}

void ChunkImage::lay_out(const SequenceSet& proteins, int threads) {
  const StageTimer timer("mask");
  for (std::size_t sequence = 0; sequence <= proteins.size(); ++sequence) {
    starts_.push_back(format::end_padding + proteins.letter_starts[sequence] + sequence);
    if (sequence == 0) continue;
    landmarks_.resize((starts_.back() - 1) / format::landmark_spacing + 1, sequence - 1);
  }
  residues_.assign(starts_.back() + format::end_padding, padding_residue);

  constexpr std::size_t sequences_a_task = 256;
  parallel_for((proteins.size() + sequences_a_task - 1) / sequences_a_task, threads,
               [&](std::size_t task, int) {
                 std::vector<Residue> padded(longest_repeat_period, padding_residue);
                 const std::size_t end = std::min(proteins.size(), (task + 1) * sequences_a_task);
                 for (std::size_t sequence = task * sequences_a_task; sequence < end; ++sequence) {
                   padded.resize(longest_repeat_period);
                   padded.insert(padded.end(), proteins.sequence(sequence).begin(),
                                 proteins.sequence(sequence).end());
                   const std::span<Residue> protein =
                       std::span(padded).subspan(longest_repeat_period);
                   mask_repeats(protein);
                   std::ranges::copy(protein, &residues_[starts_[sequence]]);
                 }
               });
}

void ChunkImage::list_sections() {
  const SeedIndex index = index_ ? index_->view() : SeedIndex{};
  sections_[format::sequence_starts] = bytes_of(starts_);
  sections_[format::landmarks] = bytes_of(landmarks_);
  sections_[format::title_starts] = bytes_of(title_starts_);
  sections_[format::single_starts] = bytes_of(index.singles.starts);
  sections_[format::representative_starts] = bytes_of(index.representatives.starts);
  sections_[format::titles] = bytes_of(titles_);
  sections_[format::residues] = bytes_of(residues_);
  sections_[format::single_entries] = bytes_of(index.singles.entries);
  sections_[format::representative_entries] = bytes_of(index.representatives.entries);
  sections_[format::members] = bytes_of(index.members);
  std::ranges::transform(sections_, record_.section_bytes.begin(), std::ranges::size);
}

/// The chunk's bytes from `offset` on: its sections, with zeros between them.
void ChunkImage::copy_data(std::uint64_t offset, std::span<std::byte> target) const {
  std::ranges::fill(target, std::byte{0});
  for (int section = 0; section < format::section_count; ++section) {
    const std::uint64_t start = record_.offset_of(section);
    const std::uint64_t first = std::max(start, offset);
    const std::uint64_t end = std::min(start + sections_[section].size(), offset + target.size());
    if (first < end)
      std::copy_n(&sections_[section][first - start], end - first, &target[first - offset]);
  }
}

void ChunkImage::write(SharedFile& file, std::uint64_t offset, int threads) {
  const StageTimer timer("write");
  constexpr std::size_t blocks_a_write = 1024;
  std::vector<std::uint64_t> checksums(record_.blocks());
  Bytes piece;
  for (std::size_t first = 0; first < checksums.size(); first += blocks_a_write) {
    const std::uint64_t start = first * format::block_bytes;
    piece.resize(std::min(blocks_a_write * format::block_bytes, record_.data_bytes() - start));
    parallel_for(
        std::min(blocks_a_write, checksums.size() - first), threads, [&](std::size_t block, int) {
          const std::size_t at = block * format::block_bytes;
          const auto bytes =
              std::span(piece).subspan(at, std::min(format::block_bytes, piece.size() - at));
          copy_data(start + at, bytes);
          checksums[first + block] = format::checksum(bytes);
        });
    file.write_at(offset + start, piece);
  }
  file.write_at(offset + record_.data_bytes(), bytes_of(checksums));
  record_.checksums_checksum = format::checksum(bytes_of(checksums));
}

}  // namespace tercet::search
