#include "model/engines.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace tercet::model {
namespace {

/// A quantity, or a product of them such as "rows x columns".
Work product(const std::string& name, Resource resource) {
  constexpr std::string_view times = " x ";
  std::vector<std::string> factors;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + times.size()) {
    end = name.find(times, start);
    factors.push_back(name.substr(start, end - start));
  }
  return {name, resource, [factors](const Quantities& quantities) {
            double amount = 1;
            for (const std::string& factor : factors) amount *= value_of(quantities, factor);
            return amount;
          }};
}

Work renamed(std::string name, Work work) {
  work.name = std::move(name);
  return work;
}

Work passing_over(double bytes_each, const std::string& quantity, Work work) {
  work.footprint = [=](const Quantities& sizes) { return bytes_each * value_of(sizes, quantity); };
  return work;
}

Work constant(std::string name, Resource resource) {
  return {std::move(name), resource, [](const Quantities&) { return 1.0; }};
}

Engine search_engine() {
  using enum Resource;
  const std::string pairs = "query_letters x database_residues";
  const std::string passes = "query_letters x chunks";
  const std::vector<std::string> matches{pairs, "query_letters", passes};
  // Seeds that share a part of the index share its cache misses.
  const auto index_misses = [](const Quantities& sizes) {
    return std::sqrt(value_of(sizes, "seeds") * value_of(sizes, "database_residues"));
  };
  // A rank maps the chunk that it searches, and the next.
  const auto mapped_residues = [](const Quantities& sizes) {
    return value_of(sizes, "database_residues") / std::max(1.0, value_of(sizes, "chunks") / 2);
  };
  return {.sizes = {"query_letters", "database_residues"},
          .more_sizes = {"chunks"},
          .works = {constant("start-up", none),
                    constant("messages", latency),
                    renamed("bytes", product("query_letters", bandwidth)),
                    product("query_letters", scalar),
                    product("database_residues", memory),
                    product(pairs, vector),
                    product(passes, scalar),
                    product("seeds", scalar),
                    product("entries_scanned", memory),
                    {"index misses", lookup, index_misses},
                    {"mapped residues", memory, mapped_residues},
                    product("seed_hits", lookup),
                    product("diagonals_extended", lookup),
                    product("cells", vector),
                    product("hits", scalar)},
          .counts = {{"chunks", {"start-up", "database_residues"}},
                     {"seeds", {passes}},
                     {"entries_scanned", matches},
                     {"seed_hits", matches},
                     {"diagonals_extended", matches},
                     {"cells", matches},
                     {"hits", matches}},
          .stages = {{"read", {"query_letters"}},
                     {"translate", {"query_letters"}},
                     {"share queries", {"query_letters"}},
                     {"wait for queries", {"query_letters"}},
                     {"seed", {"seeds"}},
                     {"scan", {"entries_scanned", "seeds", "index misses", "database_residues"}},
                     {"extend", {"cells", "diagonals_extended", "seed_hits", "database_residues"}},
                     {"exact", {"cells"}},
                     {"merge", {"hits"}},
                     {"write", {"hits"}},
                     {"other", {"query_letters", "database_residues", pairs}}},
          .memory_works = {"mapped residues", "query_letters", "hits"},
          .main_work = pairs,
          .device_stages = {"seed", "scan", "extend", "exact"},
          .overlapped_stage = "load ahead"};
}

Engine qr_engine() {
  using enum Resource;
  const auto of_shape = [](double (*amount)(double longer, double shorter)) {
    return [amount](const Quantities& sizes) {
      const double rows = value_of(sizes, "rows");
      const double columns = value_of(sizes, "columns");
      return amount(std::max(rows, columns), std::min(rows, columns));
    };
  };
  const auto flops = of_shape([](double m, double n) { return 2 * n * n * (m - n / 3); });
  const auto panel_entries = of_shape([](double m, double n) { return n * (m - n / 2); });
  const auto product_entries = [](const Quantities& sizes) {
    const double steps = std::min(value_of(sizes, "rows"), value_of(sizes, "columns"));
    return steps * (value_of(sizes, "columns") - steps / 2);
  };
  // Less the panels' own, at the block width that the engine chooses on one rank.
  const auto update_flops = of_shape([](double m, double n) {
    const double width = std::min({std::sqrt(m * n) / 28, 256.0, n / 2});
    return 2 * n * (n * (m - n / 3) - width * (m - n / 2));
  });
  return {.sizes = {"rows", "columns"},
          .more_sizes = {},
          .works = {constant("start-up", none),
                    renamed("messages", product("columns", latency)),
                    {"bytes", bandwidth, panel_entries},
                    {"flops", vector, flops},
                    {"update flops", vector, update_flops},
                    {"summed bytes", bandwidth, product_entries},
                    {"panel entries", vector, panel_entries},
                    product("rows x columns", memory),
                    product("rows", memory),
                    product("columns", scalar)},
          .counts = {},
          .stages = {{"update", {"update flops", "flops", "panel entries"}},
                     {"panel", {"panel entries", "flops", "columns"}},
                     {"other", {"rows x columns", "flops", "rows"}}},
          .memory_works = {"rows x columns", "rows", "columns"},
          .main_work = "flops",
          .device_stages = {"update"},
          .overlapped_stage = {},
          .has_grid = true};
}

Engine lp_engine() {
  using enum Resource;
  const std::string sweeps = "iterations x entries";
  const std::string row_passes = "iterations x rows";
  const std::string solves = "iterations x factor_entries_used";
  const std::string growth = "factorisations x entries";  // a tableau is rebuilt larger
  const std::string flip_passes = "flips x rows";
  const std::string trial = "rows x entries";  // an abandoned method's iterations are not reported
  // Only stored models name these two.
  const std::string tableaus = "iterations x rows x rows";
  const std::string rebuilds = "factorisations x rows x rows x rows";
  const auto rebuild_updates = [](const Quantities& sizes) {
    return value_of(sizes, "factorisations") *
           std::pow(value_of(sizes, "factor_entries_used"), 1.5);
  };
  return {.sizes = {"rows", "columns", "entries"},
          .more_sizes = {"iterations", "first_order_iterations", "flips", "factorisations"},
          .works = {constant("start-up", none),
                    renamed("messages", product("iterations", latency)),
                    renamed("bytes", product(row_passes, bandwidth)),
                    product("rows", scalar),
                    product("columns", scalar),
                    product("entries", scalar),
                    product("iterations", scalar),
                    product(row_passes, scalar),
                    product("iterations x columns", vector),
                    product(sweeps, memory),
                    product(tableaus, vector),
                    product("rows x rows", memory),
                    passing_over(sizeof(double), "factor_entries_used", product(rebuilds, vector)),
                    passing_over(sizeof(double), "factor_entries_used",
                                 {"rebuild updates", vector, rebuild_updates}),
                    product(growth, memory),
                    product(flip_passes, scalar),
                    product(trial, scalar),
                    product("counted_cycles", scalar),
                    passing_over(sizeof(double), "factor_entries_used",
                                 product("factor_entries_used", scalar)),
                    product(solves, scalar),
                    passing_over(sizeof(double), "factor_entries_used",
                                 product("tableau_updates", vector)),
                    passing_over(sizeof(float), "entries", product("swept_entries", memory)),
                    product("first_order_iterations x entries", memory)},
          .counts = {{"iterations", {"rows", "columns", "entries"}},
                     {"first_order_iterations", {"start-up", "rows"}},
                     {"flips", {"rows"}},
                     {"factorisations", {"iterations", "start-up"}},
                     {"factor_entries_used", {"rows x rows", "entries", growth}},
                     {"counted_cycles",
                      {solves, "factor_entries_used", row_passes, "iterations", flip_passes}},
                     {"tableau_updates", {solves, sweeps}},
                     {"swept_entries", {"first_order_iterations x entries", "entries"}}},
          .stages = {{"read", {"entries", "columns"}},
                     {"first order", {"first_order_iterations x entries", "entries"}},
                     {"simplex",
                      {"counted_cycles", solves, "factor_entries_used", "iterations x columns",
                       "iterations", row_passes, flip_passes, trial}},
                     {"dense crash", {"swept_entries", "entries"}},
                     {"dense simplex",
                      {"tableau_updates", "factor_entries_used", row_passes, "entries"}},
                     {"dense rebuild", {"rebuild updates", "factor_entries_used"}},
                     {"dense scaling", {"entries"}},
                     {"other", {"entries", "rows", "columns", row_passes}}},
          .memory_works = {"entries", "rows", "columns", "rows x rows"},
          .main_work = sweeps,
          .device_stages = {"simplex", "dense crash", "dense simplex", "dense rebuild"},
          .overlapped_stage = {}};
}

}  // namespace

const Work& Engine::work(const std::string& name) const {
  const auto found = std::ranges::find(works, name, &Work::name);
  if (found == works.end()) throw InputError("this version knows no work {}", excerpt(name));
  return *found;
}

const Engine& engine_of(const std::string& command) {
  static const Engine search = search_engine();
  static const Engine qr = qr_engine();
  static const Engine lp = lp_engine();
  if (command == "blastx" || command == "blastp") return search;
  if (command == "qr" || command == "lstsq") return qr;
  if (command == "lp") return lp;
  throw InputError("{} is not one of blastx, blastp, qr, lstsq and lp", excerpt(command));
}

}  // namespace tercet::model
