#include "cuda/runtime/stream.hpp"

#include <nvtx3/nvToolsExt.h>

#include "core/stage_ledger.hpp"

namespace tercet::gpu {
namespace {

double seconds_between(const Event& first, const Event& second) {
  float milliseconds = 0;
  TERCET_CUDA(cudaEventElapsedTime(&milliseconds, first.handle(), second.handle()));
  return milliseconds / 1e3;
}

}  // namespace

Event::Event(const Card& card, unsigned flags) {
  cudaEvent_t event = nullptr;
  TERCET_CUDA(cudaSetDevice(card.number));
  TERCET_CUDA(cudaEventCreateWithFlags(&event, flags));
  handle_.reset(event);
}

void Event::wait() const {
  const StageTimer timer(waiting_for_gpu);
  TERCET_CUDA(cudaEventSynchronize(handle()));
}

bool Event::is_passed() const {
  const cudaError_t status = cudaEventQuery(handle());
  if (status != cudaErrorNotReady) check(status, "cudaEventQuery");
  return status == cudaSuccess;
}

Stream::Stream(const Card& card, const std::string& purpose, Priority priority, Waiting waiting)
    : card_(card),
      trace_line_(stage_ledger().add_stream(card.label(), purpose)),
      waiting_(waiting),
      caught_up_(card, waiting == Waiting::sleep ? cudaEventBlockingSync : cudaEventDefault) {
  int lowest = 0;
  int highest = 0;
  TERCET_CUDA(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  TERCET_CUDA(cudaStreamCreateWithPriority(&handle_, cudaStreamNonBlocking,
                                           priority == Priority::high ? highest : lowest));
}

Stream::~Stream() {
  // A fault here follows one that has been thrown, or is in work whose result nobody wants.
  cudaStreamSynchronize(handle_);
  cudaStreamDestroy(handle_);
}

cudaStream_t Stream::handle() const {
  TERCET_CUDA(cudaSetDevice(card_.number));
  return handle_;
}

void Stream::copy_bytes(const void* from, void* to, std::size_t bytes) {
  if (bytes > 0) TERCET_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, handle()));
}

void Stream::copy_byte_runs(const void* from, std::size_t from_stride, void* to,
                            std::size_t to_stride, std::size_t length, std::size_t runs) {
  constexpr std::size_t longest_stride = INT32_MAX;  // cudaDeviceProp::memPitch
  if (length == 0 || runs == 0) return;
  if (from_stride == length && to_stride == length) return copy_bytes(from, to, length * runs);
  if (runs > 1 && from_stride <= longest_stride && to_stride <= longest_stride) {
    return TERCET_CUDA(cudaMemcpy2DAsync(to, to_stride, from, from_stride, length, runs,
                                         cudaMemcpyDefault, handle()));
  }
  for (std::size_t run = 0; run < runs; ++run) {
    copy_bytes(static_cast<const std::byte*>(from) + run * from_stride,
               static_cast<std::byte*>(to) + run * to_stride, length);
  }
}

void Stream::zero_bytes(void* memory, std::size_t bytes) {
  if (bytes > 0) TERCET_CUDA(cudaMemsetAsync(memory, 0, bytes, handle()));
}

cudaLaunchConfig_t Stream::prepare(const void* kernel, const LaunchShape& shape) const {
  cudaLaunchConfig_t launch{};
  launch.gridDim = shape.blocks;
  launch.blockDim = shape.threads;
  launch.dynamicSmemBytes = shape.shared_bytes;
  launch.stream = handle();
  // A kernel must ask for more than 48 KiB, of which its static arrays may take a part.
  if (shape.shared_bytes > 32 << 10) {
    TERCET_CUDA(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     static_cast<int>(shape.shared_bytes)));
  }
  return launch;
}

void Stream::mark(Event& event) { TERCET_CUDA(cudaEventRecord(event.handle(), handle())); }

void Stream::follow(const Event& event) {
  TERCET_CUDA(cudaStreamWaitEvent(handle(), event.handle(), 0));
}

void Stream::wait() {
  if (ended_spans_.empty() && waiting_ == Waiting::spin) {
    const StageTimer timer(waiting_for_gpu);
    return TERCET_CUDA(cudaStreamSynchronize(handle()));
  }
  mark(caught_up_);
  caught_up_.wait();
  enter_spans();
}

/// The card has just passed `caught_up_`, which ties its clock to the ledger's.
void Stream::enter_spans() {
  const double now = stage_ledger().now();
  for (; !ended_spans_.empty(); ended_spans_.pop_back()) {
    Span& span = ended_spans_.back();
    stage_ledger().add_stream_span({span.stage, trace_line_,
                                    now - seconds_between(span.start, caught_up_),
                                    seconds_between(span.start, span.end)});
    spare_spans_.push_back(std::move(span));
  }
}

Stream::Span Stream::take_span(const char* stage) {
  if (spare_spans_.empty())
    return {stage, Event(card_, cudaEventDefault), Event(card_, cudaEventDefault)};
  Span span = std::move(spare_spans_.back());
  spare_spans_.pop_back();
  span.stage = stage;
  return span;
}

StreamTimer::StreamTimer(Stream& stream, const char* stage)
    : stream_(stream), span_(stream.take_span(stage)) {
  stream.mark(span_.start);
  nvtxRangePushA(stage);
}

StreamTimer::~StreamTimer() {
  nvtxRangePop();
  // On a fault, the stream's next call throws.
  if (cudaEventRecord(span_.end.handle(), stream_.handle_) == cudaSuccess)
    stream_.ended_spans_.push_back(std::move(span_));
}

}  // namespace tercet::gpu
