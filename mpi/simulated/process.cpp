// All simulated ranks live in one process. These make each see a process of its own, on one core.

#include <mpi.h>
#include <sched.h>
#include <simgrid/host.h>
#include <sys/utsname.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace {

const char* const simulated_host = sg_host_self_get_name();

int of_world(int (*query)(MPI_Comm, int*)) {
  int answer = 0;
  query(MPI_COMM_WORLD, &answer);
  return answer;
}

}  // namespace

extern "C" {

sighandler_t __real_signal(int, sighandler_t);
std::uint64_t __real__ZN6tercet17peak_memory_bytesEv();

int __wrap_sched_getaffinity(pid_t, std::size_t bytes, cpu_set_t* cores) {
  CPU_ZERO_S(bytes, cores);
  CPU_SET_S(0, bytes, cores);
  return 0;
}

int __wrap_uname(utsname* names) {
  std::snprintf(names->nodename, sizeof names->nodename, "%s", simulated_host);
  return 0;
}

/// The first rank gets the signals, as it has the drafts to remove.
sighandler_t __wrap_signal(int signal, sighandler_t handler) {
  return of_world(MPI_Comm_rank) == 0 ? __real_signal(signal, handler) : SIG_DFL;
}

/// SimGrid's own loses the exit code.
int __wrap_MPI_Abort(MPI_Comm, int code) { std::_Exit(code); }

/// tercet::peak_memory_bytes(): only the mean over the ranks is known.
std::uint64_t __wrap__ZN6tercet17peak_memory_bytesEv() {
  return __real__ZN6tercet17peak_memory_bytesEv() / of_world(MPI_Comm_size);
}
}
