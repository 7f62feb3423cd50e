#include "search/database/make_database.hpp"

#include <fmt/format.h>

#include <optional>

#include "core/progress.hpp"
#include "core/stage_timer.hpp"
#include "core/text.hpp"
#include "parallel/agreement.hpp"
#include "search/database/chunk_image.hpp"
#include "search/input/sequence_reader.hpp"

namespace tercet::search {
namespace {

constexpr int chunk_tag = 1;

void check_chunk_fits(const SequenceSet& proteins, const DatabaseOptions& options) {
  const std::size_t clustering_bytes =
      options.clustering == Clustering::always ? entry_bytes : entry_bytes / 2;
  const std::size_t bytes_a_residue =
      1 + (options.with_index ? building_bytes_a_residue + clustering_bytes : 0);
  const std::uint64_t needed = proteins.bytes() + bytes_a_residue * proteins.letters.size();
  if (needed <= options.memory_bytes) return;
  throw RunError("a chunk of {} residues needs {}, and a rank has {}; use a smaller --chunk-size",
                 proteins.letters.size(), format_bytes(needed), format_bytes(options.memory_bytes));
}

SequenceSet read_chunk(SequenceReader& reader, const DatabaseOptions& options) {
  const StageTimer timer("read");
  // Titles and separators must not outgrow a chunk's 31-bit positions either.
  constexpr std::size_t most_bytes = 3 * format::largest_chunk_size / 2;
  SequenceSet proteins;
  while (proteins.letters.size() < options.chunk_size && proteins.bytes() < most_bytes &&
         reader.read_into(proteins)) {
  }
  if (options.deadline.passed())
    throw Stopped("stopped before the database was complete; nothing was written");
  return proteins;
}

/// One chunk for each rank, while the input lasts. The first rank takes the last, so that the
/// others work while it reads.
SequenceSet deal_chunks(std::optional<SequenceReader>& reader, const DatabaseOptions& options,
                        PendingError& pending, Communicator& ranks) {
  SequenceSet proteins;
  if (!ranks.is_root()) {
    proteins.for_each_array([&](auto& array) {
      std::size_t size = 0;
      ranks.receive(std::span(&size, 1), 0, chunk_tag);
      array.resize(size);
      ranks.receive(std::span(array), 0, chunk_tag);
    });
    return proteins;
  }
  for (int rank = ranks.size() - 1;; --rank) {
    proteins = {};
    pending.attempt([&] { proteins = read_chunk(*reader, options); });
    if (rank == 0) return proteins;
    proteins.for_each_array([&](const auto& array) {
      const std::size_t size = array.size();
      ranks.send(std::span(&size, 1), rank, chunk_tag);
      ranks.send(std::span(array), rank, chunk_tag);
    });
  }
}

/// The file as it grows; every rank keeps the same account of it.
class DatabaseWriter {
 public:
  DatabaseWriter(SharedFile& file, Communicator& ranks) : file_(file), ranks_(ranks) {}

  /// Collective. Appends the ranks' chunks in the order of dealing; false if the input has ended.
  bool append(std::optional<ChunkImage>& mine, int threads) {
    const format::ChunkRecord none{};
    std::uint64_t offset = header_.table_offset;
    const auto sizes = ranks_.allgather_value(mine ? mine->record().total_bytes() : 0);
    for (int rank = ranks_.size() - 1; rank > ranks_.rank(); --rank) offset += sizes[rank];
    agreed(ranks_, [&] {
      if (mine) mine->write(file_, offset, threads);
    });
    const auto records = ranks_.allgather_value(mine ? mine->record() : none);
    for (int rank = ranks_.size() - 1; rank >= 0 && sizes[rank] > 0; --rank) enter(records[rank]);
    return sizes[0] > 0;
  }

  void write_table_and_header() {
    header_.chunks = table_.size();
    header_.table_checksum = format::checksum(std::as_bytes(std::span(table_)));
    header_.checksum = format::checksum(header_);
    file_.write_at(header_.table_offset, std::as_bytes(std::span(table_)));
    file_.write_at(0, std::as_bytes(std::span(&header_, 1)));
  }

  DatabaseSummary summary() const {
    const std::uint64_t clustered =
        std::ranges::count_if(table_, [](const format::ChunkRecord& record) {
          return record.section_bytes[format::representative_starts] > 0;
        });
    return {header_.sequences, header_.residues, table_.size(), clustered,
            header_.table_offset + std::span(table_).size_bytes()};
  }

 private:
  void enter(format::ChunkRecord record) {
    record.offset = header_.table_offset;
    record.first_sequence = header_.sequences;
    header_.table_offset += record.total_bytes();
    header_.sequences += record.sequence_count;
    header_.residues += record.residue_count;
    table_.push_back(record);
  }

  SharedFile& file_;
  Communicator& ranks_;
  format::Header header_{format::magic, format::version, 0, 0, 0, sizeof(format::Header), 0, 0};
  std::vector<format::ChunkRecord> table_;
};

void write_chunks(std::optional<SequenceReader>& reader, const DatabaseOptions& options,
                  DatabaseWriter& writer, Communicator& ranks) {
  Progress progress("makedb");
  for (bool more = true; more;) {
    PendingError pending;
    SequenceSet proteins = deal_chunks(reader, options, pending, ranks);
    std::optional<ChunkImage> image;
    pending.attempt([&] {
      check_chunk_fits(proteins, options);
      if (proteins.size() == 0) return;
      image.emplace(std::move(proteins), options.with_index, options.clustering, options.threads);
    });
    pending.agree(ranks);
    more = writer.append(image, options.threads);
    if (reader && more)
      progress.update(reader->fraction_read(),
                      fmt::format("{} sequences", writer.summary().sequences));
  }
}

}  // namespace

DraftDatabase draft_database(const DatabaseOptions& options, Communicator& ranks) {
  std::optional<SequenceReader> reader;
  std::unique_ptr<OutputFile> output;
  agreed_on_root(ranks, [&] {
    reader.emplace(options.inputs, Molecule::protein);
    output = std::make_unique<OutputFile>(options.path, options.inputs);
    if (output->draft_path().empty()) {
      throw InputError("{}: a database must be a file, not a pipe or a device", options.path);
    }
  });
  std::string draft = output ? output->draft_path() : "";
  ranks.broadcast_resizing(draft);
  const auto file = ranks.open(draft, SharedFile::Access::write, options.path);

  DatabaseWriter writer(*file, ranks);
  write_chunks(reader, options, writer, ranks);
  agreed_on_root(ranks, [&] {
    if (writer.summary().residues == 0)
      throw InputError("{}: no protein sequence found", fmt::join(options.inputs, ", "));
    writer.write_table_and_header();
  });
  agreed(ranks, [&] { file->close(); });
  return {std::move(output), draft, writer.summary()};
}

DatabaseSummary make_database(const DatabaseOptions& options, Communicator& ranks) {
  const DraftDatabase draft = draft_database(options, ranks);
  agreed_on_root(ranks, [&] { draft.file->commit(); });
  return draft.summary;
}

}  // namespace tercet::search
