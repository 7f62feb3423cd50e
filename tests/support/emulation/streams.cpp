#include "support/emulation/streams.hpp"

#include <chrono>
#include <map>

#include "support/emulation/cards.hpp"
#include "support/emulation/memory.hpp"

namespace tercet::emulation {
namespace {

using Clock = std::chrono::steady_clock;

std::map<cudaStream_t, std::shared_ptr<CUstream_st>> live_streams;

/// One recording of an event.
struct Mark {
  bool is_passed() const { return stream->steps_done >= position; }
  cudaError_t reach() const {
    stream->run_until(position);
    return stream->failure;
  }

  std::shared_ptr<CUstream_st> stream;
  std::size_t position;
  Clock::time_point time = {};
  bool was_queried = false;
};

}  // namespace

void finish_all_streams() {
  for (const auto& [stream, _] : live_streams) stream->run_until(stream->steps_added());
}

cudaError_t enqueue(cudaStream_t stream, std::initializer_list<const void*> operands,
                    std::function<void()> work) {
  const auto hold = lock_runtime();
  if (stream->card != current_card())
    return refuse(cudaErrorInvalidResourceHandle, "a stream was used with another card current");
  for (const void* operand : operands) {
    if (operand != nullptr && place_of(operand, 0) != stream->card)
      return refuse(cudaErrorIllegalAddress, "an operand is not in the memory of its card");
  }
  stream->steps.push_back(std::move(work));
  return stream->failure;
}

}  // namespace tercet::emulation

using tercet::emulation::lock_runtime;
using tercet::emulation::refuse;

struct CUevent_st {
  int card;
  bool is_timed;
  std::shared_ptr<tercet::emulation::Mark> mark;
};

void CUstream_st::run_until(std::size_t end) {
  if (steps_done >= end) return;
  const tercet::emulation::DeviceAccess access;
  while (steps_done < end) {
    if (failure == cudaSuccess) steps.front()();
    steps.pop_front();
    ++steps_done;
  }
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned /*flags*/,
                                         int /*priority*/) {
  const auto hold = lock_runtime();
  auto made = std::make_shared<CUstream_st>(CUstream_st{tercet::emulation::current_card()});
  *stream = made.get();
  tercet::emulation::live_streams.emplace(*stream, std::move(made));
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto hold = lock_runtime();
  stream->run_until(stream->steps_added());
  return stream->failure;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const auto hold = lock_runtime();
  stream->run_until(stream->steps_added());
  tercet::emulation::live_streams.erase(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const auto hold = lock_runtime();
  if (event->mark)
    stream->steps.emplace_back([=, mark = event->mark] { stream->failure = mark->reach(); });
  return stream->failure;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event =
      new CUevent_st{tercet::emulation::current_card(), (flags & cudaEventDisableTiming) == 0, {}};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  using tercet::emulation::Mark;
  const auto hold = lock_runtime();
  if (event->card != stream->card)
    return refuse(cudaErrorInvalidResourceHandle, "an event was recorded on another card");
  event->mark = std::make_shared<Mark>(
      Mark{tercet::emulation::live_streams.at(stream), stream->steps_added() + 1});
  stream->steps.emplace_back(
      [mark = event->mark] { mark->time = tercet::emulation::Clock::now(); });
  return stream->failure;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const auto hold = lock_runtime();
  return event->mark ? event->mark->reach() : cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const auto hold = lock_runtime();
  if (event->mark && !event->mark->is_passed() && !std::exchange(event->mark->was_queried, true))
    return cudaErrorNotReady;
  return cudaEventSynchronize(event);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto hold = lock_runtime();
  for (const cudaEvent_t event : {start, end}) {
    if (!event->is_timed || !event->mark) return cudaErrorInvalidResourceHandle;
    if (!event->mark->is_passed()) return cudaErrorNotReady;
  }
  *milliseconds =
      std::chrono::duration<float, std::milli>(end->mark->time - start->mark->time).count();
  return cudaSuccess;
}
