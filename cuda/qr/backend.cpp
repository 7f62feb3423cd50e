// The back end for a rank with cards: it places matrices, and hands tasks to workers.

#include <omp.h>

#include <climits>
#include <cmath>
#include <deque>

#include "core/stage_timer.hpp"
#include "cuda/host/plugin.hpp"
#include "cuda/qr/entry.hpp"
#include "cuda/qr/worker.hpp"
#include "qr/factor/panel_exchange.hpp"
#include "qr/factor/plan.hpp"
#include "qr/matrix/for_columns.hpp"

namespace tercet::qr::device {
namespace {

/// Rates are nominal, not measured, so that every run splits the work in the same way.
double nominal_gigaflops(const gpu::Card& card) {
  constexpr double single_precision_a_multiprocessor = 512;
  int ratio = 0;
  TERCET_CUDA(
      cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, card.number));
  return card.multiprocessors * single_precision_a_multiprocessor / ratio;
}

/// The CPU takes one block in this many: as much as one task's threads finish with the cards.
Index cpu_period(std::span<const gpu::Card> cards, int threads_a_task) {
  constexpr double gigaflops_a_thread = 30;
  double gigaflops = 0;
  for (const gpu::Card& card : cards) gigaflops += nominal_gigaflops(card);
  return 1 + static_cast<Index>(std::ceil(gigaflops / (threads_a_task * gigaflops_a_thread)));
}

/// Lets copies between cards bypass the host's memory, where they are linked.
void link_cards(std::span<const gpu::Card> cards) {
  for (const gpu::Card& card : cards) {
    TERCET_CUDA(cudaSetDevice(card.number));
    for (const gpu::Card& other : cards) {
      // It fails if they are not linked or already are, and copies work either way.
      if (other.number != card.number && cudaDeviceEnablePeerAccess(other.number, 0) != cudaSuccess)
        cudaGetLastError();
    }
  }
}

/// A Resident that calls back.
class Attachment final : public Resident {
 public:
  Attachment(std::function<void()> copy_back, std::function<void()> detach)
      : copy_back_(std::move(copy_back)), detach_(std::move(detach)) {}
  ~Attachment() override { detach_(); }
  void copy_back() override { copy_back_(); }

 private:
  std::function<void()> copy_back_;
  std::function<void()> detach_;
};

/// A rank's cards, and what is on them.
class Team {
 public:
  Team(std::span<const gpu::Card> cards, int threads)
      : cards_(cards.begin(), cards.end()),
        tasks_(std::min(threads, most_workers_on_cards)),
        cpu_period_(cpu_period(cards, threads / tasks_)) {
    link_cards(cards);
    for (const gpu::Card& card : cards) usable_.push_back(gpu::usable_bytes(card) / sizeof(double));
    for (int task = 0; task < most_workers_on_cards; ++task)
      workers_.emplace_back(cards_, directory_);
  }

  int tasks() const { return tasks_; }
  Worker& worker(int index) { return workers_[index]; }
  Courier new_courier() const { return {cards_, directory_}; }

  Workload workload() const {
    Workload sum;
    for (const Worker& each : workers_) {
      sum = {sum.on_cards + each.workload().on_cards, sum.on_cpu + each.workload().on_cpu};
    }
    return sum;
  }

  /// One matrix is on the cards at a time. One whose blocks are too tall is left to the CPU.
  std::unique_ptr<Resident> attach(View host, Index block) {
    if (host.empty() || !matrix_.empty()) return std::make_unique<Resident>();
    const std::vector<Index> room = room_in_blocks(host, block);
    if (std::ranges::min(room) < 0 || stride_on_card(host.rows) > INT_MAX) {
      return std::make_unique<Resident>();
    }
    const auto entry = directory_.add(allocate(host, block, room));
    auto attachment = std::make_unique<Attachment>(
        [this, host] { move_whole(host, &Courier::read); }, [this, entry] { detach(entry); });
    move_whole(host, &Courier::write);
    return attachment;
  }

  /// On the first card, from which the others copy it.
  std::unique_ptr<Resident> attach_reflectors(ConstView v, Courier& courier) {
    if (v.empty() || matrix_.empty()) return std::make_unique<Resident>();
    if (spare_buffers_.empty()) spare_buffers_.push_back(std::make_shared<BlockBuffer>(cards_[0]));
    const std::shared_ptr<BlockBuffer> buffer = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
    const View host{const_cast<double*>(v.data), v.rows, v.columns, v.stride};
    const auto entry =
        directory_.add({host, v.columns, {{0, 0}}, {buffer->take(v.rows, v.columns, v.rows)}});
    auto attachment = std::make_unique<Attachment>([] {},
                                                   [this, entry, buffer] {
                                                     directory_.remove(entry);
                                                     spare_buffers_.push_back(buffer);
                                                   });
    courier.write(v, host);
    return attachment;
  }

 private:
  /// What is left on each card beside the buffers, and the lanes' products of up to twice the size
  /// that they need.
  std::vector<Index> room_in_blocks(View host, Index block) const {
    const Index block_size = stride_on_card(host.rows) * block;
    const Index buffers = tasks_ * Desk::buffer_count + PanelExchange::buffer_count;
    const Index product = block * std::min(std::max(host.rows, host.columns), Lane::widest_slab);
    const Index reserved = buffers * block_size + tasks_ * 4 * product;
    std::vector<Index> room;
    for (const Index usable : usable_) {
      room.push_back(usable < reserved ? -1 : (usable - reserved) / block_size);
    }
    return room;
  }

  Mirror allocate(View host, Index block, std::span<const Index> room) {
    Mirror mirror{
        host, block, deal_blocks(ceiling_divide(host.columns, block), room, cpu_period_), {}};
    std::vector<gpu::DeviceArray<double>> arrays;
    for (int card = 0; card < std::ssize(cards_); ++card) {
      const Index columns = block * std::ranges::count_if(mirror.homes, [&](Home home) {
                              return home.site == card && home.slot >= 0;
                            });
      arrays.emplace_back(cards_[card], stride_on_card(host.rows) * columns);
      mirror.on_cards.push_back(
          {arrays.back().data(), host.rows, columns, stride_on_card(host.rows)});
    }
    matrix_ = std::move(arrays);
    return mirror;
  }

  void detach(Directory::Entry entry) {
    directory_.remove(entry);
    for (Worker& each : workers_) each.release_buffers();
    spare_buffers_.clear();
    matrix_.clear();
  }

  /// One thread cannot stage as fast as the bus carries.
  void move_whole(View host, void (Courier::*move)(ConstView, View)) {
    const StageTimer timer("copy matrix");
    for_parts(tasks_, tasks_, [&](Index task) {
      const View part = host.column_block(share(host.columns, task, tasks_));
      (workers_[task].courier().*move)(part, part);
    });
  }

  std::vector<gpu::Card> cards_;
  int tasks_;
  Index cpu_period_;
  std::vector<Index> usable_;  // Doubles on each card.
  Directory directory_;
  std::vector<gpu::DeviceArray<double>> matrix_;
  std::vector<std::shared_ptr<BlockBuffer>> spare_buffers_;
  std::deque<Worker> workers_;
};

/// A way in to the team through one worker, with some threads for the CPU's share.
class Seat : public Backend {
 public:
  Seat(Team& team, Worker& worker, Courier& courier, int threads)
      : team_(team), worker_(worker), courier_(courier), cpu_(cpu_backend(threads)) {}

  std::unique_ptr<Resident> attach(View host, Index block) override {
    return team_.attach(host, std::min(block, host.columns));
  }
  std::unique_ptr<Resident> attach_reflectors(ConstView host) override {
    return team_.attach_reflectors(host, courier_);
  }
  Backend& worker(int /*index*/) override { return *this; }
  Workload workload() const override { return team_.workload(); }

  void read(ConstView from, View host) override { courier_.read(from, host); }
  void write(ConstView host, View to) override { courier_.write(host, to); }
  void with_panel(View panel, const PanelWork& work) override {
    worker_.with_panel(panel, work, *cpu_);
  }
  void reflect(const BlockReflector& h, Apply apply, View c, Communicator& down,
               const Poll& poll) override {
    worker_.reflect(h, apply, c, down, poll, *cpu_);
  }

 private:
  Team& team_;
  Worker& worker_;
  Courier& courier_;
  std::unique_ptr<Backend> cpu_;
};

/// What the first seat is made from, so it is a base class.
struct TeamOwner {
  TeamOwner(std::span<const gpu::Card> cards, int threads) : team(cards, threads) {}

  Team team;
  /// Panels are sent to other ranks in the middle of a task, whose own courier may be busy.
  Courier own_courier = team.new_courier();
};

class CardsBackend final : private TeamOwner, public Seat {
 public:
  CardsBackend(std::span<const gpu::Card> cards, int threads)
      : TeamOwner(cards, threads), Seat(team, team.worker(0), own_courier, threads) {
    for (int task = 0; task < most_workers_on_cards; ++task) {
      Worker& each = team.worker(task);
      seats_.emplace_back(team, each, each.courier(), threads / team.tasks());
    }
    omp_set_max_active_levels(3);  // Tasks, a task's sites, and the CPU's threads.
  }
  ~CardsBackend() override { omp_set_max_active_levels(levels_before_); }

  Backend& worker(int index) override { return seats_.at(index); }

 private:
  std::deque<Seat> seats_;
  int levels_before_ = omp_get_max_active_levels();
};

std::unique_ptr<Backend> make_backend(std::span<const gpu::Card> cards, int threads) {
  return std::make_unique<CardsBackend>(cards, threads);
}

}  // namespace

TERCET_GPU_EXPORT const QrEntry tercet_gpu_qr{make_backend};

}  // namespace tercet::qr::device
