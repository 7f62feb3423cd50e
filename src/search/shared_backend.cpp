#include "search/shared_backend.hpp"

#include <atomic>
#include <future>

#include "core/stage_ledger.hpp"
#include "core/stopwatch.hpp"
#include "parallel/work_queue.hpp"

namespace tercet::search {
namespace {

/// Ends a back end's work because another's has failed or the run is stopping.
struct CalledOff {};

/// The queue's items are the work's positions.
auto first_from(const Work& work, std::int64_t item) {
  return std::ranges::lower_bound(work.segments, work.segments.front().position + item, {},
                                  &Segment::position);
}

class SharedBackend final : public Backend {
 public:
  SharedBackend(std::vector<Sharer> sharers, std::size_t devices)
      : sharers_(std::move(sharers)), devices_(devices), queue_(least_pieces()) {}

  WorkCounts search(const Work& work) override {
    queue_.refill(static_cast<std::int64_t>(positions_in(work.segments)), [&](std::int64_t item) {
      return positions_in({work.segments.begin(), first_from(work, item)});
    });
    called_off_ = false;
    std::vector<std::future<WorkCounts>> running;  // each waits for its thread as it is destroyed
    return calling_off_on_failure([&] {
      // Devices are dealt their first pieces here, so that little work goes to them.
      for (std::size_t device = 0; device < devices_; ++device) {
        const ItemRange first = queue_.take(device, clock_.seconds());
        if (first.size() == 0) continue;
        running.push_back(std::async(std::launch::async, [=, this, &work] {
          return calling_off_on_failure([&] { return drive_device(device, first, work); });
        }));
      }
      WorkCounts counts = sharers_.size() > devices_ ? drive_cpu(work) : WorkCounts();
      for (std::future<WorkCounts>& device : running) counts += wait_for(device, work);
      return counts;
    });
  }

 private:
  std::vector<std::int64_t> least_pieces() const {
    std::vector<std::int64_t> pieces(sharers_.size());
    std::ranges::transform(sharers_, pieces.begin(), &Sharer::least_piece);
    return pieces;
  }

  template <class Step>
  WorkCounts calling_off_on_failure(Step step) {
    try {
      return step();
    } catch (...) {
      called_off_ = true;
      throw;
    }
  }

  WorkCounts drive_device(std::size_t device, ItemRange first, const Work& work) {
    sharers_[device].backend->prepare(work.chunk);
    queue_.start(device, clock_.seconds());
    return drive(device, first, work, [](double) {});
  }

  WorkCounts drive_cpu(const Work& work) {
    return drive(devices_, queue_.take(devices_, clock_.seconds()), work,
                 [&](double part_done) { work.poll(queue_.share_done(devices_, part_done)); });
  }

  /// Takes pieces until there are none, or another has failed, which then has the error to throw.
  WorkCounts drive(std::size_t sharer, ItemRange piece, const Work& work,
                   const std::function<void(double)>& also_poll) {
    const auto poll = [&](double part_done) {
      if (called_off_) throw CalledOff();
      also_poll(part_done);
    };
    WorkCounts counts;
    try {
      for (; piece.size() > 0; piece = queue_.take(sharer, clock_.seconds())) {
        const std::span<const Segment> segments(first_from(work, piece.first),
                                                first_from(work, piece.end));
        counts +=
            sharers_[sharer].backend->search({work.batch, segments, work.chunk, work.sink, poll});
      }
    } catch (const CalledOff&) {
    }
    return counts;
  }

  WorkCounts wait_for(std::future<WorkCounts>& device, const Work& work) const {
    const StageTimer timer(waiting_for_gpu);
    while (device.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready)
      work.poll(queue_.share_done(0, 0));
    return device.get();
  }

  std::vector<Sharer> sharers_;  // the devices, and then the CPU
  std::size_t devices_;
  WorkQueue queue_;
  Stopwatch clock_;
  std::atomic<bool> called_off_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_shared_backend(Sharer cpu, std::vector<Sharer> devices) {
  const std::size_t count = devices.size();
  if (cpu.backend) devices.push_back(std::move(cpu));
  return std::make_unique<SharedBackend>(std::move(devices), count);
}

}  // namespace tercet::search
