#include <array>

#include "cuda/search/band_finder.hpp"

namespace tercet::search::device {
namespace {

/// Deals the segments to the two lines so that they end together, and fills the last strip.
std::vector<Slot> slots_for(std::span<const Segment> segments) {
  std::array<std::vector<Slot>, 2> lines;
  for (std::uint32_t number = 0; number < segments.size(); ++number) {
    std::vector<Slot>& line = lines[lines[1].size() < lines[0].size() ? 1 : 0];
    for (int row = 0; row < segments[number].length; row += Slot::capacity)
      line.push_back({number, row});
  }
  const std::size_t used = 2 * std::max(lines[0].size(), lines[1].size());
  std::vector<Slot> slots((used + slots_a_strip - 1) / slots_a_strip * slots_a_strip);
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const std::vector<Slot>& line = lines[index % 2];
    const std::uint32_t last = line.empty() ? 0 : line.back().segment;
    slots[index] = index / 2 < line.size() ? line[index / 2] : Slot{last, segments[last].length};
  }
  return slots;
}

class ExactFinder final : public BandFinder {
 public:
  explicit ExactFinder(Stages& stages) : stages_(stages) {}

  /// The marks must fit, and a round should end within a second so that a run can stop in time.
  std::size_t most_positions(const Chunk& chunk) const override {
    const std::size_t cells = std::size_t{10'000'000'000} * stages_.card().multiprocessors;
    const std::size_t marked_segments =
        stages_.list_bytes() / sizeof(unsigned) / words_of_marks(chunk.sequence_count());
    return std::min({cells / chunk.residues().size(), marked_segments * tile_size,
                     stages_.list_bytes() / sizeof(Word)});
  }

  std::span<ScoredBand> find(RoundWork& round) override {
    const Chunk& chunk = round.work.chunk;
    const auto slots = stages_.upload<Slot>(slots_for(round.work.segments), slots_);
    const auto marks = stages_.make_room(
        marks_, round.work.segments.size() * words_of_marks(chunk.sequence_count()));
    stages_.run("GPU exact", [&](Tallies*) { mark_pairs(round.round, slots, marks); });
    for (const Segment& segment : round.work.segments)
      round.counts.cells +=
          segment.length * static_cast<std::int64_t>(chunk.record().residue_count);
    return stages_.list("GPU exact", bands_, [&](List<ScoredBand> bands) {
      list_marked_bands(round.round, marks, bands, stages_.stream);
    });
  }

 private:
  void mark_pairs(const Round& round, std::span<const Slot> slots, std::span<unsigned> marks) {
    const std::size_t end = round.subjects.residues.size();
    const std::size_t step = std::min(end, 4 * stages_.list_bytes() / sizeof(uint2));
    uint2* edges = edges_.reserve(std::min(end, step + longest_protein + 1)).data();
    stages_.stream.zero(marks);
    for (std::size_t first = 0; first < end; first += step) {
      mark_exact_pairs(round, slots, first, std::min(end, first + step), edges, marks.data(),
                       stages_.stream);
    }
  }

  Stages& stages_;
  DeviceArray<Slot> slots_{stages_.card()};
  DeviceArray<uint2> edges_{stages_.card()};
  DeviceArray<unsigned> marks_{stages_.card()};
  DeviceArray<ScoredBand> bands_{stages_.card()};
};

}  // namespace

std::unique_ptr<BandFinder> make_exact_finder(Stages& stages) {
  return std::make_unique<ExactFinder>(stages);
}

}  // namespace tercet::search::device
