#include "parallel/work_stealing.hpp"

#include <algorithm>
#include <numbers>
#include <thread>

#include "core/stage_timer.hpp"

namespace tercet {
namespace {

constexpr int plea_tag = 31001;
constexpr int answer_tag = 31002;

}  // namespace

WorkStealing::WorkStealing(ItemRange mine, Communicator& ranks, std::int64_t least_given)
    : ranks_(ranks), mine_(mine), least_given_(least_given) {
  // Near ranks, whose items are like this one's, and then a sample of all. Slow items come in runs,
  // so the sample is spread evenly, and by the golden ratio its next member is far from the last.
  constexpr int near = 4;
  constexpr int far = 28;
  const int others = ranks.size() - 1;
  for (int i = 0; i < near + far && others > 0; ++i) {
    const int skipped = i < near ? i : static_cast<int>(std::numbers::phi * i * others);
    const int victim = (ranks.rank() + 1 + skipped % others) % ranks.size();
    if (std::ranges::count(victims_, victim) == 0) victims_.push_back(victim);
  }
}

// No polling here while there are items: two idle ranks would pass a last one back and forth.
ItemRange WorkStealing::available() {
  constexpr int enough_failed_searches = 4;
  int failed_searches = 0;
  for (const int victim : victims_) {
    if (mine_.size() > 0 || cancelled_ || failed_searches == enough_failed_searches) break;
    const Answer answer = ask(victim, Plea::share);
    if (!cancelled_) mine_ = answer.items;
    failed_searches += answer.has_given_up ? 1 : 0;
  }
  has_given_up_ = mine_.size() == 0;
  return mine_;
}

void WorkStealing::poll() {
  while (const auto envelope = ranks_.probe(plea_tag)) {
    Plea plea = Plea::share;
    ranks_.receive(std::span(&plea, 1), envelope->source, plea_tag);
    if (plea == Plea::cancel) {
      cancelled_ = true;
      mine_ = {};
    }
    // Rounding up gives a last item away, as this rank is busy with another.
    const std::int64_t half =
        mine_.size() < least_given_ ? 0 : std::max(least_given_, (mine_.size() + 1) / 2);
    const Answer answer{{mine_.end - half, mine_.end}, has_given_up_};
    mine_.end = answer.items.first;
    ranks_.send(std::span(&answer, 1), envelope->source, answer_tag);
  }
}

void WorkStealing::cancel() {
  mine_ = {};
  for (int rank = 0; rank < ranks_.size() && !cancelled_; ++rank) {
    if (rank != ranks_.rank()) ask(rank, Plea::cancel);
  }
  cancelled_ = true;
}

// A rank enters the barrier only after its pleas were answered, so none is left in flight.
void WorkStealing::finish() { poll_until(*ranks_.start_barrier()); }

WorkStealing::Answer WorkStealing::ask(int rank, Plea plea) {
  Answer answer{};
  const Request answered =
      ranks_.start_receive(std::as_writable_bytes(std::span(&answer, 1)), rank, answer_tag);
  const Request sent = ranks_.start_send(std::as_bytes(std::span(&plea, 1)), rank, plea_tag);
  poll_until(*answered);
  return answer;
}

void WorkStealing::poll_until(Transfer& transfer) {
  const StageTimer timer("idle");
  while (!transfer.done()) {
    poll();
    std::this_thread::yield();
  }
}

}  // namespace tercet
