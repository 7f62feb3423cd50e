#include "search/memory_plan.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "search/query/query_batch.hpp"
#include "search/results/formatter.hpp"
#include "search/seeds/built_index.hpp"

namespace tercet::search {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
/// The program, its libraries, MPI, and the input's buffers.
constexpr std::uint64_t program_bytes = 40 * mebibyte;
/// Alignment matrices, and the part of an index that a thread is scanning.
constexpr std::uint64_t thread_bytes = 24 * mebibyte;
constexpr std::uint64_t least_working_bytes = 32 * mebibyte;

struct ChunkNeeds {
  std::uint64_t whole = 0;     // with all of its index
  std::uint64_t resident = 0;  // with as little as will do
  std::uint64_t sum = 0;       // of the whole of all chunks
  std::uint64_t unindexed_residues = 0;
};

ChunkNeeds needs_of(const Database& database, Mode mode) {
  ChunkNeeds needs;
  for (const format::ChunkRecord& chunk : database.chunks()) {
    const bool builds = mode != Mode::exact && !chunk.has_index();
    const std::uint64_t built =
        builds ? chunk.residue_count * building_bytes_a_residue + 2 * mebibyte : 0;
    const std::uint64_t resident =
        chunk.offset_of(format::single_entries) + 4 * chunk.sequence_count + built;
    const std::uint64_t whole =
        mode == Mode::exact ? resident : std::max(resident, chunk.total_bytes());
    needs.resident = std::max(needs.resident, resident);
    needs.whole = std::max(needs.whole, whole);
    needs.sum += whole;
    needs.unindexed_residues += builds ? chunk.residue_count : 0;
  }
  return needs;
}

std::uint64_t mean_title_size(const Database& database) {
  std::uint64_t bytes = 0;
  for (const format::ChunkRecord& chunk : database.chunks())
    bytes += chunk.section_bytes[format::titles];
  return bytes / database.sequences();
}

std::uint64_t likely_rows(const SearchOptions& options, const Database& database) {
  constexpr std::uint64_t subjects_without_limit = 2000;
  constexpr std::uint64_t subjects_near_the_top = 50;
  constexpr std::uint64_t hsps_a_subject = 3;
  const std::uint64_t limit =
      options.max_targets > 0 ? options.max_targets : subjects_without_limit;
  const std::uint64_t subjects =
      options.top_percent ? subjects_near_the_top * std::max(1.0, *options.top_percent / 2.5)
                          : limit;
  return std::min(database.sequences(), subjects) *
         (options.wants_further_hsps() ? hsps_a_subject : 1);
}

}  // namespace

MemoryPlan::MemoryPlan(const SearchOptions& options, const Database& database, int ranks)
    : options_(options), rows_a_range_(likely_rows(options, database)) {
  const RowSize row = make_formatter(options)->row_size(mean_title_size(database));
  row_bytes_ = row.fixed_bytes;
  row_bytes_a_residue_ = row.bytes_a_residue;

  const ChunkNeeds chunk = needs_of(database, options.mode);
  const std::uint64_t fixed = program_bytes + options.threads * thread_bytes;
  if (options.memory_bytes < fixed + chunk.resident + least_working_bytes) {
    throw RunError(
        "{}: searching it on {} threads needs {} a rank, and the limit is {}; raise "
        "--memory-limit, "
        "use fewer threads, or make the database with a smaller --chunk-size",
        database.file().name(), options.threads,
        format_bytes(fixed + chunk.resident + least_working_bytes),
        format_bytes(options.memory_bytes));
  }
  const std::uint64_t room = options.memory_bytes - fixed;
  keeps_index_ = chunk.whole <= room / 2 || chunk.whole == chunk.resident;
  loads_ahead_ = database.chunks().size() > 1 && 2 * chunk.whole <= room / 2;
  const std::uint64_t working =
      room - (keeps_index_ ? chunk.whole * (loads_ahead_ ? 2 : 1) : chunk.resident);
  list_bytes_ = std::min(working / 3, (192 + 16 * options.threads) * mebibyte);
  batch_bytes_ = working - list_bytes_;

  const bool pass_is_cheap = chunk.unindexed_residues < 10'000'000 && chunk.sum / ranks <= room;
  largest_useful_batch_ =
      pass_is_cheap ? std::min(batch_bytes_, 4096 * mebibyte * ranks) : batch_bytes_;
  first_batch_bytes_ =
      pass_is_cheap ? std::min(batch_bytes_, 512 * mebibyte * std::min(ranks, 2)) : batch_bytes_;
}

std::uint64_t MemoryPlan::query_bytes(std::size_t letters, std::size_t title_size) const {
  const std::uint64_t frames = options_.molecule == Molecule::dna ? 6 : 1;
  const std::uint64_t residues = options_.molecule == Molecule::dna ? letters / 3 : letters;
  // Text and arrays grow by doubling, and the next batch is being read.
  const std::uint64_t as_read = 4 * (letters + title_size + 16);
  // A residue and its correction, in a piece and again in the batch.
  const std::uint64_t encoded = 4 * frames * (residues + tile_size + sizeof(Segment));
  constexpr std::uint64_t bases_a_gene = 900;
  const std::uint64_t ranges =
      options_.is_culled_by_range(letters) ? 1 + letters / bases_a_gene : 1;
  // Rows wait to be culled, and are copied once as the ranks merge them.
  const std::uint64_t rows =
      3 * rows_a_range_ * (ranges * (row_bytes_ + title_size) + row_bytes_a_residue_ * residues);
  return as_read + encoded + rows;
}

}  // namespace tercet::search
