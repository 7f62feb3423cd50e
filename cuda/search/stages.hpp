#pragma once

#include <algorithm>
#include <functional>

#include "cuda/runtime/staging.hpp"
#include "cuda/search/kernels.hpp"

namespace tercet::search::device {

/// A list outgrew its limit, and the round must be redone with fewer segments.
struct RoundTooLong {};

/// Runs a lane's stages on its stream, and grows their lists to fit.
class Stages {
 public:
  /// A lane has about this many arrays of up to list_bytes() each.
  static constexpr int arrays = 14;

  Stages(const gpu::Card& card, std::size_t list_bytes, int threads);

  const gpu::Card& card() const { return stream.card(); }
  std::size_t list_bytes() const { return list_bytes_; }

  /// The lists of a round that cannot be split grow past their limit.
  void begin_round(bool can_be_split) {
    can_be_split_ = can_be_split;
    fullness_ = 0;
  }
  void forbid_splitting() { can_be_split_ = false; }
  /// Throws RoundTooLong if a list of this size is.
  void note_list(std::size_t bytes);
  /// The longest list of the round, over the limit.
  double fullness() const { return fullness_; }

  /// Calls add_work(tallies), waits for the work, and returns what it counted.
  const Tallies& run(const char* stage, const std::function<void(Tallies*)>& add_work);
  /// Of the last stage.
  const Tallies& tallies() const { return *counted_.data(); }

  /// Calls add_work(list) until `array` is long enough for it, and returns the records.
  template <class Record, class AddWork>
  std::span<Record> list(const char* stage, DeviceArray<Record>& array, AddWork add_work) {
    for (;;) {
      const std::size_t count = run(stage, [&](Tallies* tallies) {
                                  add_work(List<Record>{array.span(), tallies});
                                }).listed;
      note_list(count * sizeof(Record));
      if (count <= array.size()) return array.span().first(count);
      make_room(array, count);
    }
  }

  /// With room to spare, as allocating stalls the whole card. The content is lost.
  template <class T, class Place>
  std::span<T> make_room(gpu::Array<T, Place>& array, std::size_t count) const {
    if (count > array.size())
      array.reserve(std::max(count, std::min(2 * count, list_bytes_ / sizeof(T))));
    return array.span().first(count);
  }

  template <class T>
  std::span<T> upload(std::span<const T> from, DeviceArray<T>& to) {
    const std::span<T> room = make_room(to, from.size());
    staging.upload(from, room.data(), stream);
    return room;
  }

  /// Sorts the first `count` of `words` by a range of their bits, with the help of `spare`.
  std::span<const Word> sort(DeviceArray<Word>& words, DeviceArray<Word>& spare, std::size_t count,
                             int first_bit, int end_bit);
  template <class Record>
  void sort(std::span<OfSegment<Record>> records) {
    const gpu::StreamTimer timer(stream, "GPU sort");
    device::sort(records, workspace_, stream);
  }

  gpu::Staging staging;
  Stream stream;

 private:
  std::size_t list_bytes_;
  bool can_be_split_ = false;
  double fullness_ = 0;
  DeviceArray<Tallies> counting_;
  gpu::PinnedArray<Tallies> counted_;
  DeviceArray<std::byte> workspace_;
};

}  // namespace tercet::search::device
