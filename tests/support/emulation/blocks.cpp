#include "support/emulation/blocks.hpp"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <vector>

#include "cuda/runtime/device.hpp"

dim3 threadIdx, blockIdx, blockDim, gridDim;
thread_local uint4
    tercet::gpu::dynamic_shared_words[tercet::emulation::most_shared_bytes / sizeof(uint4)];

namespace tercet::emulation {
namespace {

using boost::context::fiber;
using gpu::warp_size;

constexpr std::uint64_t undefined_value = 0xa5a5a5a5a5a5a5a5;

struct Thread {
  enum class State { ready, in_warp_call, at_barrier, ended };

  fiber suspended;
  dim3 index;
  State state = State::ended;
  WarpCall call = WarpCall::shuffle;
  unsigned mask = 0;
  unsigned source = 0;
  std::uint64_t value = 0;
  std::uint64_t result = 0;
};
using State = Thread::State;

/// Its fibers are kept from one launch to the next.
class Block {
 public:
  void prepare(const std::function<void()>& body) {
    body_ = &body;
    size_ = blockDim.x * blockDim.y * blockDim.z;
    for (unsigned number = 0; number < size_; ++number) {
      threads_[number].index = {number % blockDim.x, number / blockDim.x % blockDim.y,
                                number / blockDim.x / blockDim.y};
      if (!threads_[number].suspended) threads_[number].suspended = start_fiber();
    }
  }

  bool run(bool backwards) {
    backwards_ = backwards;
    const std::span<Thread> threads(threads_.data(), size_);
    for (Thread& thread : threads) thread.state = State::ready;
    const unsigned warps = (size_ + warp_size - 1) / warp_size;
    do {
      for (unsigned turn = 0; turn < warps; ++turn) {
        const auto rest = threads.subspan((backwards ? warps - 1 - turn : turn) * warp_size);
        if (!run_warp(rest.first(std::min<std::size_t>(rest.size(), warp_size)))) return abandon();
      }
    } while (release_barrier(threads));
    return true;
  }

  Thread& current() { return *current_; }

  std::uint64_t suspend(State state) {
    current_->state = state;
    scheduler_ = std::move(scheduler_).resume();
    return current_->result;
  }

 private:
  fiber start_fiber() {
    return {std::allocator_arg, boost::context::protected_fixedsize_stack(128 << 10),
            [this](fiber&& scheduler) -> fiber {
              scheduler_ = std::move(scheduler);
              for (;;) {
                (*body_)();
                suspend(State::ended);
              }
            }};
  }

  bool run_warp(std::span<Thread> lanes) {
    for (;;) {
      bool any_in_call = false;
      for (std::size_t turn = 0; turn < lanes.size(); ++turn) {
        current_ = &lanes[backwards_ ? lanes.size() - 1 - turn : turn];
        if (current_->state == State::ready) {
          threadIdx = current_->index;
          current_->suspended = std::move(current_->suspended).resume();
        }
        any_in_call |= current_->state == State::in_warp_call;
      }
      if (!any_in_call) return true;
      bool any_released = false;
      for (Thread& lane : lanes)
        any_released |= lane.state == State::in_warp_call && release_call(lanes, lane);
      if (!any_released) return false;
    }
  }

  /// Completes the call that `caller` is in, if each lane that it names is in it too or has ended.
  static bool release_call(std::span<Thread> lanes, const Thread& caller) {
    unsigned present = 0;
    unsigned ballot = 0;
    for (unsigned lane = 0; lane < lanes.size(); ++lane) {
      const Thread& other = lanes[lane];
      if ((caller.mask >> lane & 1) == 0 || other.state == State::ended) continue;
      if (other.state != State::in_warp_call || other.call != caller.call ||
          other.mask != caller.mask)
        return false;
      present |= 1U << lane;
      ballot |= other.value != 0 ? 1U << lane : 0;
    }
    if ((present >> (&caller - lanes.data()) & 1) == 0) return false;
    for (unsigned rest = present; rest != 0; rest &= rest - 1) {
      Thread& lane = lanes[std::countr_zero(rest)];
      const bool has_source = (present >> lane.source & 1) != 0;
      lane.result = lane.call == WarpCall::ballot ? ballot
                    : has_source                  ? lanes[lane.source].value
                                                  : undefined_value;
      lane.state = State::ready;
    }
    return true;
  }

  static bool release_barrier(std::span<Thread> threads) {
    std::uint64_t votes = 0;
    bool any = false;
    for (const Thread& thread : threads)
      votes += thread.state == State::at_barrier ? thread.value : 0;
    for (Thread& thread : threads) {
      if (thread.state != State::at_barrier) continue;
      thread.result = votes;
      thread.state = State::ready;
      any = true;
    }
    return any;
  }

  bool abandon() {
    for (Thread& thread : threads_) thread.suspended = {};
    return false;
  }

  fiber scheduler_;
  std::vector<Thread> threads_ = std::vector<Thread>(1024);
  unsigned size_ = 0;
  const std::function<void()>* body_ = nullptr;
  Thread* current_ = nullptr;
  bool backwards_ = false;
};

Block the_block;

}  // namespace

std::uint64_t meet_warp(WarpCall call, unsigned mask, std::uint64_t value, unsigned source) {
  Thread& thread = the_block.current();
  thread.call = call;
  thread.mask = mask;
  thread.value = value;
  thread.source = source % warp_size;
  return the_block.suspend(State::in_warp_call);
}

int meet_block(bool vote) {
  the_block.current().value = vote ? 1 : 0;
  return static_cast<int>(the_block.suspend(State::at_barrier));
}

bool run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  static unsigned launches = 0;
  // Not simply every second launch, or a loop of two kernels would run each in one order only.
  const bool backwards = std::popcount(++launches) % 2 == 0;
  gridDim = config.gridDim;
  blockDim = config.blockDim;
  the_block.prepare(thread);
  const std::size_t blocks = std::size_t{gridDim.x} * gridDim.y * gridDim.z;
  for (std::size_t turn = 0; turn < blocks; ++turn) {
    const std::size_t number = backwards ? blocks - 1 - turn : turn;
    blockIdx = {static_cast<unsigned>(number % gridDim.x),
                static_cast<unsigned>(number / gridDim.x % gridDim.y),
                static_cast<unsigned>(number / gridDim.x / gridDim.y)};
    std::memset(gpu::dynamic_shared_words, 0xff, config.dynamicSmemBytes);
    if (!the_block.run(backwards != (turn % 2 == 1))) return false;
  }
  return true;
}

}  // namespace tercet::emulation
