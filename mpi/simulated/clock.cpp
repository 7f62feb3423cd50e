// A simulated rank's time. SimGrid charges it the processor time of its main thread between MPI
// calls. Each rank has its own copy of this file's variables.

#include <smpi/smpi.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>
#include <thread>

extern "C" int __real_sched_yield();

namespace tercet {
namespace {

using Clock = std::chrono::steady_clock;

const std::thread::id rank_thread = std::this_thread::get_id();
std::atomic<double> rank_seconds = 0;
std::atomic<double> uncharged_seconds = 0;

bool on_rank_thread() { return std::this_thread::get_id() == rank_thread; }

double thread_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec + 1e-9 * used.tv_nsec;
}

/// Threads that read ahead may not call SimGrid. They share the rank's core, so the rank is charged
/// what they use.
double helper_clock() {
  thread_local const double started = rank_seconds;
  thread_local double counted = 0;
  const double used = thread_seconds();
  uncharged_seconds += used - counted;
  counted = used;
  return started + used;
}

double rank_clock() {
  if (const double owed = uncharged_seconds.exchange(0); owed > 0) smpi_execute_benched(owed);
  return rank_seconds = MPI_Wtime();
}

/// A rank that spins would cost the simulator far more than one that works. It sleeps instead, for
/// a tenth of the time that it has been idle, so that it wakes a twentieth late on average.
void doze() {
  constexpr double shortest = 4e-6;
  constexpr double longest = 1e-3;
  constexpr double least_work = 20e-6;
  static double idle_since = 0;
  static double woke = 0;
  const double now = rank_clock();
  if (now - woke > least_work) idle_since = now;
  const double nap = std::clamp((now - idle_since) / 10, shortest, longest);
  smpi_usleep(static_cast<useconds_t>(nap * 1e6));
  woke = rank_clock();
}

}  // namespace
}  // namespace tercet

extern "C" {

/// std::chrono::steady_clock::now(), whose result is passed as its one number
tercet::Clock::rep __wrap__ZNSt6chrono3_V212steady_clock3nowEv() {
  using namespace tercet;
  const std::chrono::duration<double> now(on_rank_thread() ? rank_clock() : helper_clock());
  return std::chrono::duration_cast<Clock::duration>(now).count();
}

int __wrap_sched_yield() {
  if (!tercet::on_rank_thread()) return __real_sched_yield();
  tercet::doze();
  return 0;
}
}
