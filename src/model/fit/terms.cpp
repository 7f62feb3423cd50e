#include "model/fit/terms.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "parallel/grid_shape.hpp"

namespace tercet::model {
namespace {

using Names = std::vector<std::string>;

constexpr double mebibyte = 1 << 20;

constexpr std::array<std::string_view, 19> sharing_texts{"/ cores",
                                                         "",
                                                         "/ ranks",
                                                         "/ threads",
                                                         "/ sqrt(ranks)",
                                                         "x log2(ranks) / cores",
                                                         "x log2(threads) / cores",
                                                         "x sqrt(ranks a chunk) / cores",
                                                         "x (1 - 1 / ranks)",
                                                         "x log2(ranks)",
                                                         "x log2(ranks) / sqrt(ranks)",
                                                         "x log2(grid rows)",
                                                         "x log2(grid rows) / grid columns",
                                                         "x ranks a node x (1 - 1 / nodes)",
                                                         "x (threads - 1)",
                                                         "x uncached share of a node / cores",
                                                         "x uncached share of a core / cores",
                                                         "/ min(cores, worth x GPUs)",
                                                         "/ (cores + worth x GPUs)"};

/// It is a half at the cache's size, and nearly all at twice that.
double uncached_share(const Term& term, const Situation& situation, double caches) {
  const double bytes = situation.engine.work(term.work).footprint(situation.quantities);
  return 1 / (1 + std::pow(caches * term.cache_bytes / std::max(bytes, 1.0), 4));
}

GridShape grid_of(const Situation& situation) {
  const auto size = [&](const char* name) {
    return std::llround(std::min(value_of(situation.quantities, name), 1e18));
  };
  return choose_grid(size("rows"), size("columns"), situation.layout.ranks);
}

double share_of(const Term& term, const Situation& situation) {
  const Layout& layout = situation.layout;
  const double ranks = layout.ranks;
  const double threads = layout.threads;
  const double gpu_cores = term.gpu_worth * layout.gpus * layout.nodes;
  switch (term.sharing) {
    case Sharing::cores:
      return 1 / layout.cores();
    case Sharing::serial:
      return 1;
    case Sharing::ranks:
      return 1 / ranks;
    case Sharing::threads:
      return 1 / threads;
    case Sharing::grid:
      return 1 / std::sqrt(ranks);
    case Sharing::rank_imbalance:
      return std::log2(ranks) / layout.cores();
    case Sharing::thread_imbalance:
      return std::log2(threads) / layout.cores();
    case Sharing::chunk_sharers: {
      const double chunks = std::clamp(value_of(situation.quantities, "chunks"), 1.0, ranks);
      return std::sqrt(ranks / chunks) / layout.cores();
    }
    case Sharing::other_ranks:
      return 1 - 1 / ranks;
    case Sharing::tree:
      return std::log2(ranks);
    case Sharing::grid_tree:
      return std::log2(ranks) / std::sqrt(ranks);
    case Sharing::down_grid:
      return std::log2(grid_of(situation).rows);
    case Sharing::share_down_grid:
      return std::log2(grid_of(situation).rows) / grid_of(situation).columns;
    case Sharing::node_link:
      return ranks / layout.nodes * (1 - 1.0 / layout.nodes);
    case Sharing::each_thread:
      return threads - 1;
    case Sharing::beyond_shared_cache:
      return uncached_share(term, situation, layout.nodes) / layout.cores();
    case Sharing::beyond_own_caches:
      return uncached_share(term, situation, layout.cores()) / layout.cores();
    case Sharing::gpu_or_host:
      return 1 / std::min(layout.cores(), gpu_cores);
    case Sharing::gpu_and_host:
      return 1 / (layout.cores() + gpu_cores);
  }
  return 1;
}

double busy_cores(Sharing sharing, const Layout& layout) {
  if (sharing == Sharing::serial) return 1;
  return (sharing == Sharing::ranks ? layout.ranks : layout.cores()) / layout.nodes;
}

void add_each(Formula& terms, const Names& works, std::initializer_list<Sharing> sharings) {
  for (const Sharing sharing : sharings) {
    for (const std::string& work : works) terms.push_back({work, sharing});
  }
}

const Names& works_of(const Engine& engine, const std::string& stage) {
  const auto found = std::ranges::find(engine.stages, stage, &Dependence::name);
  return (found == engine.stages.end() ? engine.stages.back() : *found).works;
}

Names device_works(const Engine& engine) {
  Names works;
  for (const std::string& stage : engine.device_stages) {
    for (const std::string& work : works_of(engine, stage)) {
      if (std::ranges::count(works, work) == 0) works.push_back(work);
    }
  }
  return works;
}

}  // namespace

std::string_view text_of(Sharing sharing) { return sharing_texts[static_cast<int>(sharing)]; }

Sharing sharing_called(std::string_view text) {
  const auto found = std::ranges::find(sharing_texts, text);
  if (found == sharing_texts.end())
    throw InputError("this version knows no term {}", excerpt(text));
  return static_cast<Sharing>(found - sharing_texts.begin());
}

double Term::amount(const Situation& situation) const {
  return coefficient * situation.engine.work(work).amount(situation.quantities) *
         share_of(*this, situation);
}

double Term::seconds(const Situation& situation) const {
  return amount(situation) /
         situation.machine.rate(resource(situation.engine), busy_cores(sharing, situation.layout));
}

Resource Term::resource(const Engine& engine) const {
  return misses_a_cache() ? Resource::memory : engine.work(work).resource;
}

double amount_of(const Formula& formula, const Situation& situation) {
  double sum = 0;
  for (const Term& term : formula) sum += term.amount(situation);
  return sum;
}

double seconds_of(const Formula& formula, const Situation& situation) {
  double sum = 0;
  for (const Term& term : formula) sum += term.seconds(situation);
  return sum;
}

std::string describe(const Formula& formula, const Engine& engine, const Machine& machine,
                     bool is_time) {
  std::string text;
  for (const Term& term : formula) {
    const double rate = is_time ? machine.rate(term.resource(engine), 1) : 1;
    text += fmt::format("{}{:.3g}", text.empty() ? "" : " + ", term.coefficient / rate);
    if (term.work != "start-up") text += " x " + term.work;
    if (term.sharing != Sharing::serial) text += fmt::format(" {}", text_of(term.sharing));
    if (term.uses_gpus()) text += fmt::format(" [worth {:.3g}]", term.gpu_worth);
    if (term.misses_a_cache())
      text += fmt::format(" [cache {:.3g} MiB]", term.cache_bytes / mebibyte);
  }
  return text.empty() ? "0" : text;
}

Formula stage_candidates(const Engine& engine, const std::string& stage) {
  using enum Sharing;
  Formula terms;
  if (is_wait_for_ranks(stage)) {
    const Names& works = works_of(engine, "other");
    add_each(terms, {"messages"}, {tree});
    add_each(terms, {"bytes"}, {tree, grid_tree, other_ranks, node_link});
    if (engine.has_grid) {
      add_each(terms, {"messages"}, {down_grid});
      add_each(terms, {"summed bytes"}, {share_down_grid});
    }
    add_each(terms, works, {rank_imbalance, thread_imbalance, other_ranks});
    add_each(terms, {"start-up"}, {serial, tree});
    return terms;
  }
  const Names works = stage == device_stage ? device_works(engine) : works_of(engine, stage);
  add_each(terms, works, {cores, serial, ranks, threads, rank_imbalance, thread_imbalance});
  add_each(terms, works, {grid});
  if (std::ranges::count(engine.more_sizes, "chunks") > 0) add_each(terms, works, {chunk_sharers});
  add_each(terms, {"start-up"}, {serial, tree});
  for (const std::string& work : works) {
    for (int quarters = 0; engine.work(work).footprint && quarters <= 36; ++quarters) {
      for (const Sharing sharing : {beyond_shared_cache, beyond_own_caches})
        terms.push_back({.work = work,
                         .sharing = sharing,
                         .cache_bytes = std::exp2(quarters / 4.0) * mebibyte});
    }
  }
  for (int eighths = -16; stage == device_stage && eighths <= 96; ++eighths) {
    for (const std::string& work : works) {
      for (const Sharing sharing : {gpu_or_host, gpu_and_host}) {
        terms.push_back({work, sharing, std::exp2(eighths / 8.0)});
      }
    }
  }
  return terms;
}

Formula count_candidates(const Dependence& count) {
  Formula terms;
  add_each(terms, count.works, {Sharing::serial});
  return terms;
}

Formula memory_candidates(const Engine& engine) {
  using enum Sharing;
  Formula terms;
  add_each(terms, {"start-up"}, {serial, other_ranks, each_thread});
  add_each(terms, engine.memory_works, {serial, ranks, grid, each_thread, other_ranks});
  return terms;
}

}  // namespace tercet::model
