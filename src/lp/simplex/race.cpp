#include "lp/simplex/race.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/parallel_for.hpp"
#include "lp/team.hpp"
#include "parallel/one_rank.hpp"

namespace tercet::lp {
namespace {

constexpr int finish_tag = 4100;
constexpr std::int64_t unfinished = INT64_MAX;
/// Announced by a rank that has had to stop.
constexpr std::int64_t halted = -1;

/// The best score of any finisher that this rank has heard of. Each racing rank tells each other
/// one, exactly once, of its first finisher, that it has had to stop, or that it has none.
class Scoreboard {
 public:
  Scoreboard(const Task& task, Communicator& ranks, int racing_ranks)
      : task_(task), ranks_(ranks), racing_ranks_(racing_ranks) {}

  [[nodiscard]] std::int64_t best() const { return best_; }

  void post(std::int64_t score) {
    std::int64_t old = best_;
    while (score < old && !best_.compare_exchange_weak(old, score)) {
    }
  }

  /// Main thread only.
  void poll() {
    if (racing_ranks_ == 1) return;
    while (const auto envelope = ranks_.probe(finish_tag)) hear(envelope->source);
    if (best_ != unfinished) announce();
  }

  /// Main thread only. Leaves no message under way.
  void close() {
    if (ranks_.rank() >= racing_ranks_) return;
    announce();
    heard_[ranks_.rank()] = 1;
    for (int rank = 0; rank < racing_ranks_; ++rank) {
      if (heard_[rank] == 0) hear(rank);
    }
    sends_.clear();
  }

 private:
  void hear(int source) {
    std::int64_t score = 0;
    ranks_.receive(std::span(&score, 1), source, finish_tag);
    heard_[source] = 1;
    if (score == halted) {
      task_.is_halted = true;
    } else {
      post(score);
    }
  }

  void announce() {
    if (!sends_.empty()) return;
    announced_ = best_ == unfinished && task_.must_stop() ? halted : best_.load();
    for (int rank = 0; rank < racing_ranks_; ++rank) {
      if (rank == ranks_.rank()) continue;
      sends_.push_back(
          ranks_.start_send(std::as_bytes(std::span(&announced_, 1)), rank, finish_tag));
    }
  }

  const Task& task_;
  Communicator& ranks_;
  int racing_ranks_;
  std::atomic<std::int64_t> best_ = unfinished;
  std::int64_t announced_ = unfinished;
  std::vector<char> heard_ = std::vector<char>(racing_ranks_);
  std::vector<Request> sends_;
};

}  // namespace

Attempt race(const Task& task, std::span<const Approach> approaches, Communicator& ranks) {
  const auto entrants = static_cast<int>(approaches.size());
  const auto score_of = [=](std::int64_t work, int entrant) { return work * entrants + entrant; };
  const int mine = (entrants - ranks.rank() + ranks.size() - 1) / ranks.size();

  Scoreboard board(task, ranks, std::min(entrants, ranks.size()));
  std::vector<Attempt> outcomes(entrants);
  parallel_for(mine, std::max(mine, 1), [&](std::size_t lane, int thread) {
    const int entrant = static_cast<int>(lane) * ranks.size() + ranks.rank();
    Attempt& outcome = outcomes[entrant];
    outcome = attempt(task, approaches[entrant], *one_rank(), 1, [&](std::int64_t work) {
      if (thread == 0) board.poll();
      return score_of(work, entrant) < board.best();
    });
    if (outcome.is_conclusive()) board.post(score_of(outcome.work, entrant));
    if (thread == 0) board.poll();
  });
  board.close();

  const std::int64_t best = ranks.allreduce_value(board.best(), Reduction::min);
  const int winner = best == unfinished ? 0 : static_cast<int>(best % entrants);
  broadcast_solution(outcomes[winner].solution, ranks, winner % ranks.size());
  return std::move(outcomes[winner]);
}

}  // namespace tercet::lp
