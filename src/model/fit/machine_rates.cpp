#include "model/fit/machine_rates.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel_for.hpp"
#include "core/random.hpp"
#include "core/stopwatch.hpp"
#include "parallel/agreement.hpp"

namespace tercet::model {
namespace {

constexpr double seconds_a_rate = 0.25;

/// One thread's data, larger than its share of any cache.
class Probe {
 public:
  void fill() { words_.assign(word_count, 1); }

  /// Does a millisecond or so of one kind of work, and returns how much.
  double work(Resource resource) {
    if (resource == Resource::vector) return spend_flops();
    if (resource == Resource::scalar) return sort_keys();
    return resource == Resource::memory ? stream() : read_at_random();
  }

 private:
  static constexpr std::size_t word_count = 1 << 24;
  static constexpr std::size_t piece = 1 << 14;

  double sort_keys() {
    const auto keys = std::span(words_).first(piece);
    for (std::uint64_t& key : keys) key = random_.bits();
    std::ranges::sort(keys);
    return piece;
  }

  double stream() {
    words_[0] = std::reduce(words_.begin(), words_.end());
    return word_count * sizeof words_[0];
  }

  double read_at_random() {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < piece; ++i) sum += words_[random_.below(word_count)];
    words_[0] = sum;
    return piece;
  }

  std::vector<std::uint64_t> words_;
  Random random_{1};
};

double middle_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

/// The median, which a passing disturbance leaves alone.
double median_rate(Probe& probe, Resource resource) {
  std::vector<double> rates;
  for (const Stopwatch all; all.seconds() < seconds_a_rate || rates.empty();) {
    const Stopwatch one;
    const double work = probe.work(resource);
    rates.push_back(work / one.seconds());
  }
  return middle_of(rates);
}

Rate measure_rate(Resource resource, std::vector<Probe>& probes, Communicator& ranks) {
  const double alone =
      ranks.broadcast_value(ranks.is_root() ? median_rate(probes[0], resource) : 0);
  double sum = 0;
#pragma omp parallel for num_threads(probes.size()) reduction(+ : sum) schedule(static, 1)
  for (Probe& probe : probes) sum += median_rate(probe, resource);
  return {alone, ranks.allreduce_value(sum / probes.size(), Reduction::sum) / ranks.size()};
}

double one_way_seconds(std::size_t size, int trips, Communicator& ranks) {
  constexpr int tag = 1;
  const int last = ranks.size() - 1;
  Bytes message(size);
  std::vector<double> seconds;
  for (int trip = 0; trip < trips && (ranks.is_root() || ranks.rank() == last); ++trip) {
    const Stopwatch watch;
    if (ranks.is_root()) ranks.send(std::span(message), last, tag);
    ranks.receive(std::span(message), last - ranks.rank(), tag);
    if (!ranks.is_root()) ranks.send(std::span(message), 0, tag);
    seconds.push_back(watch.seconds() / 2);
  }
  return ranks.broadcast_value(ranks.is_root() ? middle_of(seconds) : 0);
}

}  // namespace

double Machine::rate(Resource resource, double busy) const {
  const Network links = network.value_or(Network{1e-6, 1e10});
  if (resource == Resource::none) return 1;
  if (resource == Resource::latency) return 1 / links.latency;
  if (resource == Resource::bandwidth) return links.bandwidth;
  // Each core has its full rate until together they reach the node's.
  const Rate& measured = rates[static_cast<int>(resource)];
  return std::min(measured.alone, measured.loaded * std::max(1.0, cores / busy));
}

const char* name_of(Resource resource) {
  constexpr std::array names{"vector arithmetic", "scalar arithmetic", "memory bandwidth",
                             "memory latency",    "network latency",   "network bandwidth",
                             "fixed cost"};
  return names[static_cast<int>(resource)];
}

Machine calibrate(int threads, Communicator& ranks) {
  std::vector<Probe> probes(threads);
  agreed(ranks, [&] {
    parallel_for(probes.size(), threads, [&](std::size_t index, int) { probes[index].fill(); });
  });
  Machine machine;
  machine.cores = ranks.split_by_node()->allreduce_value(threads, Reduction::sum);
  for (std::size_t i = 0; i < machine.rates.size(); ++i) {
    machine.rates[i] = measure_rate(static_cast<Resource>(i), probes, ranks);
  }
  if (ranks.size() == 1) return machine;
  constexpr std::size_t large = 4 << 20;
  const double latency = one_way_seconds(8, 200, ranks);
  machine.network = {latency, large / one_way_seconds(large, 15, ranks)};
  return machine;
}

}  // namespace tercet::model
