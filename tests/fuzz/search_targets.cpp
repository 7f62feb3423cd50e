#include <algorithm>
#include <cstring>

#include "fuzz/targets.hpp"
#include "search/database/chunk.hpp"
#include "search/input/sequence_reader.hpp"

namespace tercet::fuzz {
namespace {

using namespace search;

void check_sequences(const SequenceSet& sequences, Molecule molecule) {
  const std::size_t codes = (molecule == Molecule::dna ? nucleotides : amino_acids).size();
  require(std::ranges::all_of(sequences.letters, [&](std::uint8_t code) { return code < codes; }),
          "letters are in the alphabet");
  require(std::ranges::none_of(sequences.titles, [](unsigned char c) { return c < ' '; }),
          "titles cannot break a table");
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    require(!name_in(sequences.title(i)).empty(), "every sequence has a name");
  }
}

/// A database's bytes with every checksum that can be found made right, since a fuzzer would
/// otherwise never get past the first.
class Resealed {
 public:
  explicit Resealed(std::string_view original) : bytes(original) {
    if (!holds(0, sizeof(format::Header))) return;
    auto header = load<format::Header>(0);
    const std::uint64_t table_bytes = header.chunks * sizeof(format::ChunkRecord);
    if (holds(header.table_offset, table_bytes)) {
      for (std::uint64_t i = 0; i < table_bytes / sizeof(format::ChunkRecord); ++i) {
        seal_chunk(header.table_offset + i * sizeof(format::ChunkRecord));
      }
      header.table_checksum = checksum(header.table_offset, table_bytes);
    }
    header.checksum = format::checksum(header);
    store(0, header);
  }

  std::string bytes;

 private:
  /// Samples are smaller than a block.
  void seal_chunk(std::uint64_t place) {
    auto record = load<format::ChunkRecord>(place);
    const std::uint64_t end = record.offset + record.data_bytes();
    if (!holds(record.offset, record.data_bytes()) || !holds(end, sizeof(std::uint64_t))) return;
    store(end, checksum(record.offset, record.data_bytes()));
    record.checksums_checksum = checksum(end, sizeof(std::uint64_t));
    store(place, record);
  }

  bool holds(std::uint64_t offset, std::uint64_t size) const {
    return offset <= bytes.size() && size <= bytes.size() - offset;
  }
  std::uint64_t checksum(std::uint64_t offset, std::uint64_t size) const {
    return format::checksum(std::as_bytes(std::span(bytes)).subspan(offset, size));
  }
  template <class T>
  T load(std::uint64_t offset) const {
    T value;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
  }
  template <class T>
  void store(std::uint64_t offset, const T& value) {
    std::memcpy(bytes.data() + offset, &value, sizeof value);
  }
};

void walk_chunk(const Chunk& chunk) {
  chunk.load(true, {});
  for (std::uint32_t i = 0; i < chunk.sequence_count(); ++i) {
    const std::string title(chunk.title(i));
    const std::size_t end = chunk.subjects().starts[i] + chunk.sequence(i).size();
    require(end + format::end_padding < chunk.residues().size(), "padding follows a sequence");
    require(chunk.subjects().at(end) == i, "a position leads to its sequence");
  }
}

void walk_database(std::string_view bytes) {
  const MemoryFile file(bytes);
  allowing_refusal(file.path(), [&] {
    const Database database(file.path());
    for (std::size_t i = 0; i < database.chunks().size(); ++i) walk_chunk({database, i});
  });
}

}  // namespace

void read_sequences(std::string_view bytes) {
  const MemoryFile file(bytes);
  for (const Molecule molecule : {Molecule::protein, Molecule::dna}) {
    allowing_refusal(file.path(), [&] {
      SequenceReader reader({file.path()}, molecule);
      SequenceSet sequences;
      while (reader.read_into(sequences)) {
      }
      check_sequences(sequences, molecule);
    });
  }
}

void read_database(std::string_view bytes) {
  walk_database(bytes);
  walk_database(Resealed(bytes).bytes);
}

}  // namespace tercet::fuzz
