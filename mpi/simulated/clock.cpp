// A simulated rank's time. SimGrid charges it the processor time of its main thread between MPI
// calls. Each rank has its own copy of this file's variables.

#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <smpi/smpi.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>
#include <optional>
#include <thread>

extern "C" int __real_sched_yield();
extern "C" int __real_MPI_Iprobe(int, int, MPI_Comm, int*, MPI_Status*);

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

/// Every call of SimGrid's MPI, MPI_Wtime included, ends a rank's turn on the one real core, and
/// the others then evict its cached data as real ranks would not. So within a turn it keeps its own
/// time.
class Turn {
 public:
  bool goes_on() const { return simgrid_get_clock() == began_; }
  double seconds() const { return (thread_seconds() - used_before_) * slowness_; }
  double now() const { return began_ + seconds(); }

 private:
  double slowness_ = 1e9 / sg_host_get_speed(sg_host_self());
  double began_ = MPI_Wtime();
  double used_before_ = thread_seconds();
};

std::optional<Turn> turn;

double rank_clock() {
  if (const double owed = uncharged_seconds.exchange(0); owed > 0) smpi_execute_benched(owed);
  if (!turn || !turn->goes_on()) turn.emplace();
  return rank_seconds = turn->now();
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

/// A working rank that has found no message finds none for the rest of a turn.
int __wrap_MPI_Iprobe(int source, int tag, MPI_Comm ranks, int* arrived, MPI_Status* status) {
  using tercet::turn;
  constexpr double turn_seconds = 10e-3;
  static double last_in_vain = -1;
  *arrived = 0;
  if (simgrid_get_clock() == last_in_vain && turn->seconds() < turn_seconds) return MPI_SUCCESS;
  const int result = __real_MPI_Iprobe(source, tag, ranks, arrived, status);
  turn.emplace();
  if (*arrived == 0) last_in_vain = simgrid_get_clock();
  return result;
}

int __wrap_sched_yield() {
  if (!tercet::on_rank_thread()) return __real_sched_yield();
  tercet::doze();
  return 0;
}
}
