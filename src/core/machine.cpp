#include "core/machine.hpp"

#include <hwy/targets.h>
#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <set>

namespace tercet {
namespace {

/// The least number in the files called `name` from a control group's folder up to the root.
std::uint64_t least_limit_above(const std::string& mount, std::filesystem::path group,
                                const char* name) {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  for (;; group = group.parent_path()) {
    std::uint64_t limit = 0;
    if (std::ifstream(mount / group.relative_path() / name) >> limit)
      least = std::min(least, limit);
    if (!group.has_relative_path()) return least;
  }
}

/// OMP_PROC_BIND pins the main thread before main(), so its mask then shows one place only.
std::vector<int> cores_of_openmp_places() {
  std::set<int> cores;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> members(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, members.data());
    cores.insert(members.begin(), members.end());
  }
  return {cores.begin(), cores.end()};
}

}  // namespace

std::vector<int> usable_cores() {
  std::vector<int> cores = cores_of_openmp_places();
  if (!cores.empty()) return cores;
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.push_back(core);
  }
  return cores;
}

void start_threads(int threads) {
  const std::vector<int> cores = usable_cores();
  if (threads < 2 || threads != std::ssize(cores) || omp_get_num_places() > 0) return;
  const auto first = std::ranges::find(cores, sched_getcpu()) - cores.begin();
  cpu_set_t all{};
  sched_getaffinity(0, sizeof all, &all);
  // With one thread more than there are cores, OpenMP sleeps at the barrier instead of spinning.
#pragma omp parallel num_threads(threads + 1)
  {
    cpu_set_t one{};
    CPU_SET(cores[(first + omp_get_thread_num()) % threads], &one);
    sched_setaffinity(0, sizeof one, &one);
#pragma omp barrier
    sched_setaffinity(0, sizeof all, &all);
  }
}

std::uint64_t usable_memory_bytes() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  std::uint64_t least = std::min<std::uint64_t>(address_space.rlim_cur,
                                                sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.starts_with("0::")) {
      least = std::min(least, least_limit_above("/sys/fs/cgroup", group, "memory.max"));
    } else if (line.find(":memory:") != std::string::npos) {
      least = std::min(least,
                       least_limit_above("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

std::uint64_t peak_memory_bytes() {
  // getrusage would count the launcher's memory from before exec.
  std::ifstream status("/proc/self/status");
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

std::string vector_target() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

}  // namespace tercet
