#include "cuda/search/stages.hpp"

namespace tercet::search::device {

Stages::Stages(const gpu::Card& card, std::size_t list_bytes, int threads)
    : staging(card, gpu::Staging::usual_piece_bytes, threads),
      stream(card, "search", Stream::Priority::normal, Stream::Waiting::sleep),
      list_bytes_(list_bytes),
      counting_(card, 1),
      counted_(card, 1),
      workspace_(card) {}

const Tallies& Stages::run(const char* stage, const std::function<void(Tallies*)>& add_work) {
  {
    const gpu::StreamTimer timer(stream, stage);
    stream.zero(counting_);
    add_work(counting_.data());
    stream.copy(counting_, counted_);
  }
  stream.wait();
  return tallies();
}

std::span<const Word> Stages::sort(DeviceArray<Word>& words, DeviceArray<Word>& spare,
                                   std::size_t count, int first_bit, int end_bit) {
  make_room(spare, count);
  const gpu::StreamTimer timer(stream, "GPU sort");
  sort_words(words, spare, count, first_bit, end_bit, workspace_, stream);
  return words.span().first(count);
}

void Stages::note_list(std::size_t bytes) {
  fullness_ = std::max(fullness_, static_cast<double>(bytes) / static_cast<double>(list_bytes_));
  if (bytes > list_bytes_ && can_be_split_) throw RoundTooLong();
}

}  // namespace tercet::search::device
