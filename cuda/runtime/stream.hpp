#pragma once

#include <cassert>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cuda/host/card.hpp"
#include "cuda/runtime/check.hpp"

namespace tercet::gpu {

/// A point in a stream's work. Marking it again moves it, but not for those already waiting.
class Event {
 public:
  explicit Event(const Card& card, unsigned flags = cudaEventDisableTiming);

  /// Blocks the calling thread until the stream has passed the mark, if there is one.
  void wait() const;
  bool is_passed() const;
  cudaEvent_t handle() const { return handle_.get(); }

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  };
  std::unique_ptr<CUevent_st, Destroy> handle_;
};

struct LaunchShape {
  /// Enough blocks for a thread to each item.
  static LaunchShape covering(std::size_t items, unsigned block_threads = 256) {
    return {static_cast<unsigned>((items + block_threads - 1) / block_threads), block_threads};
  }

  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;  // for dynamic_shared()
};

/// Work for one card, done in order and after the call that adds it has returned. A stream is used
/// by one thread at a time; each call makes its card the thread's current one.
class Stream {
 public:
  enum class Priority { normal, high };
  /// A waiting thread spins, which saves some 10 microseconds a wait, or leaves its core to others.
  enum class Waiting { spin, sleep };

  /// `purpose` names the stream in the trace.
  Stream(const Card& card, const std::string& purpose, Priority priority = Priority::normal,
         Waiting waiting = Waiting::spin);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  /// Waits. Declare a stream after the memory that its work uses.
  ~Stream();

  /// Between any two kinds of memory. Only with pinned host memory does the copy overlap other
  /// work, and that memory must then stay as it is until the stream has passed the copy.
  template <class T>
  void copy(const T* from, T* to, std::size_t count) {
    copy_bytes(from, to, count * sizeof(T));
  }
  /// All of `from` to the start of `to`.
  template <class From, class To>
  void copy(const From& from, To&& to) {
    assert(std::size(from) <= std::size(to));
    copy(std::data(from), std::data(to), std::size(from));
  }
  /// `runs` runs of `length` elements, whose starts lie a stride apart.
  template <class T>
  void copy_runs(const T* from, std::size_t from_stride, T* to, std::size_t to_stride,
                 std::size_t length, std::size_t runs) {
    copy_byte_runs(from, from_stride * sizeof(T), to, to_stride * sizeof(T), length * sizeof(T),
                   runs);
  }
  template <class Range>
  void zero(Range&& on_device) {
    zero_bytes(std::data(on_device), std::size(on_device) * sizeof(*std::data(on_device)));
  }

  /// From .cu files. A shape without blocks launches nothing.
  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), const LaunchShape& shape, Arguments&&... arguments) {
    if (shape.blocks.x == 0 || shape.blocks.y == 0 || shape.blocks.z == 0) return;
    const cudaLaunchConfig_t launch = prepare(reinterpret_cast<const void*>(kernel), shape);
    TERCET_CUDA(cudaLaunchKernelEx(&launch, kernel, std::forward<Arguments>(arguments)...));
  }

  void mark(Event& event);
  /// Later work waits for the event's mark, which may be on another card.
  void follow(const Event& event);
  /// Blocks the calling thread until all is done.
  void wait();

  const Card& card() const { return card_; }
  /// For libraries; makes the card current.
  cudaStream_t handle() const;

 private:
  friend class StreamTimer;
  struct Span {
    const char* stage;
    Event start;
    Event end;
  };

  void copy_bytes(const void* from, void* to, std::size_t bytes);
  void copy_byte_runs(const void* from, std::size_t from_stride, void* to, std::size_t to_stride,
                      std::size_t length, std::size_t runs);
  void zero_bytes(void* memory, std::size_t bytes);
  cudaLaunchConfig_t prepare(const void* kernel, const LaunchShape& shape) const;
  Span take_span(const char* stage);
  void enter_spans();

  Card card_;
  int trace_line_;
  Waiting waiting_;
  Event caught_up_;
  std::vector<Span> ended_spans_;
  std::vector<Span> spare_spans_;
  cudaStream_t handle_ = nullptr;
};

/// Times the work that is added to a stream within a scope, for the report, the trace and the
/// card's busy time. It costs a few microseconds, and the time is entered at the stream's next
/// wait(). `stage` is a string literal that begins with "GPU ".
class StreamTimer {
 public:
  StreamTimer(Stream& stream, const char* stage);
  StreamTimer(const StreamTimer&) = delete;
  StreamTimer& operator=(const StreamTimer&) = delete;
  ~StreamTimer();

 private:
  Stream& stream_;
  Stream::Span span_;
};

}  // namespace tercet::gpu
