#include "lp/dense/restricted.hpp"

#include <cstring>

#include "core/progress.hpp"
#include "core/stage_timer.hpp"
#include "lp/dense/saved_state.hpp"
#include "lp/dense/tableau_backend.hpp"
#include "lp/simplex/dual.hpp"
#include "lp/simplex/optimise.hpp"
#include "lp/team.hpp"

namespace tercet::lp::dense {
namespace {

/// Refined values are accurate enough for tolerances well below those of the sparse simplex.
constexpr double tolerance_factor = 0.1;
/// A pivot on fewer entries takes less time than one more rank adds to its collectives.
constexpr std::int64_t tableau_entries_worth_a_rank = 100'000;
/// Of one thread, for a rebuild and the pivots after it, for each entry and each pivot of the
/// rebuild.
constexpr double seconds_an_update = 1e-10;

/// The columns outside the set are moved into the rows' bounds.
Variables restricted_variables(const DenseModel& model, const WorkingSet& set,
                               std::span<const double> at_rest) {
  const std::vector<double> outside = model.exactly_times(at_rest);
  Variables variables;
  const auto add = [&](double cost, Interval bounds) {
    variables.cost.push_back(cost);
    variables.lower.push_back(bounds.lower);
    variables.upper.push_back(bounds.upper);
  };
  for (const Index j : set.columns) add(model.variables.cost[j], model.bounds(j));
  for (const Index i : set.rows) add(0, model.bounds(model.columns() + i) - point(outside[i]));
  return variables;
}

/// Sends the set's columns from the ranks that store them to the members whose positions they
/// become. Each rank's message holds its columns in ascending order.
std::vector<Bytes> deliver_columns(const DenseModel& model, const WorkingSet& set, int members,
                                   Communicator& ranks) {
  std::vector<Bytes> outgoing(ranks.size());
  std::vector<double> column(set.rows.size());
  const auto bytes = std::as_bytes(std::span(column));
  for (int member = 0; member < members; ++member) {
    if (member == ranks.rank()) continue;
    const Positions theirs = set.positions().share(member, members);
    for (Index position = theirs.first; position < theirs.last; ++position) {
      if (!model.own().contains(set.columns[position])) continue;
      model.copy_column(set.columns[position], set.rows, column.data());
      outgoing[member].insert(outgoing[member].end(), bytes.begin(), bytes.end());
    }
  }
  return ranks.exchange(std::move(outgoing));
}

/// Sets `start` to -A.
void fill_start(Tableau& start, const DenseModel& model, const WorkingSet& set,
                const std::vector<Bytes>& delivered) {
  const std::size_t column_bytes = set.rows.size() * sizeof(double);
  std::vector<const std::byte*> sources;
  for (const Bytes& message : delivered) {
    for (std::size_t at = 0; at < message.size(); at += column_bytes)
      sources.push_back(&message[at]);
  }
  const auto mine = std::span(set.columns).subspan(start.own().first, start.own().size());
  const auto stored = std::ranges::lower_bound(mine, model.own().first);
  sources.insert(sources.begin() + std::min(stored - mine.begin(), std::ssize(sources)),
                 mine.size() - sources.size(), nullptr);
  start.fill([&](Index position, double* column) {
    if (const std::byte* const source = sources[position - start.own().first]) {
      std::memcpy(column, source, column_bytes);
    } else if (column_bytes > 0) {
      model.copy_column(set.columns[position], set.rows, column);
    }
    std::transform(column, column + start.rows(), column, std::negate{});
  });
}

/// The guess is nearly optimal, so the few wrong reduced costs are shifted rather than sent
/// through a first phase that would forget it.
Status iterate(Pivoting& pivoting, const WorkingSet& set, const SimplexOptions& options) {
  pivoting.tolerances = {tolerance_factor * options.primal_tolerance,
                         tolerance_factor * options.dual_tolerance};
  if (!set.working_costs.empty()) {
    pivoting.state.working.cost = set.working_costs;
  } else if (options.method == Method::primal || set.edges == Edges::primal) {
    return optimise(pivoting, Algorithm::primal);
  }
  return clean_up(pivoting, DualSimplex(pivoting, 5 * options.dual_tolerance).run());
}

SavedState saved_at(const WorkingSet& set, const Pivoting& pivoting,
                    const TableauBackend& backend) {
  SavedState saved{.set = set};
  saved.set.take_inner_basis(backend.basis_reached(pivoting.state), pivoting.iterations);
  saved.set.edges = pivoting.edges();
  if (pivoting.edges() == Edges::dual) saved.set.working_costs = pivoting.state.working.cost;
  return saved;
}

Solution solution_at(Status status, const Pivoting& pivoting, TableauBackend& backend) {
  const State& state = pivoting.state;
  Solution solution;
  solution.status = status;
  solution.basis = status == Status::time_limit ? backend.basis_reached(state) : state.basis();
  solution.values = state.value;
  for (Index i = 0; i < state.rows(); ++i) solution.values[state.basic[i]] = state.row[i].value;
  solution.values.resize(state.structurals());
  if (status == Status::optimal) {
    solution.row_duals = backend.duals(state, state.original.cost);
  } else if (status == Status::infeasible) {
    std::vector<double> costs(state.original.size());
    for (Index i = 0; i < state.rows(); ++i) costs[state.basic[i]] = pivoting.certificate[i];
    solution.ray = backend.duals(state, costs);
  } else if (status == Status::unbounded) {
    solution.ray = pivoting.certificate;
  }
  Statistics& statistics = solution.statistics;
  statistics.iterations = pivoting.iterations;
  statistics.flips = pivoting.flips;
  statistics.factorisations = backend.rebuilds();
  statistics.factor_entries_estimated = statistics.factor_entries_used =
      std::int64_t{state.rows()} * state.positions();
  statistics.tableau_updates = pivoting.iterations * statistics.factor_entries_used;
  statistics.set_device_share(backend.positions_on_devices(), backend.owned().size());
  return solution;
}

}  // namespace

Solution solve_restricted(DenseModel& model, const WorkingSet& set, std::span<const double> at_rest,
                          const SimplexOptions& options, Saver& saver, Communicator& ranks) {
  const auto rows = static_cast<Index>(set.rows.size());
  const std::int64_t entries = std::int64_t{rows} * set.positions().size();
  const Team team(ranks, options.parallel == Parallel::columns
                             ? ranks.size()
                             : entries / tableau_entries_worth_a_rank);
  const double updates = static_cast<double>(entries) * std::min(rows, set.positions().size());
  const DeviceList devices =
      options.devices_for(options.repays_a_device(seconds_an_update * updates, ranks));
  const StageTimer timer("dense simplex");
  const Variables variables = restricted_variables(model, set, at_rest);
  std::vector<Bytes> delivered = deliver_columns(model, set, team.size(), ranks);
  Solution solution;
  if (team.is_member()) {
    Tableau start(rows, set.positions().size(), team.ranks(), options.threads, {});
    fill_start(start, model, set, std::exchange(delivered, {}));
    State state(variables, rows);
    state.set_basis(set.inner_basis());
    TableauBackend backend(start, devices, team.ranks(), options.deadline);
    Pivoting pivoting(state, backend, team.ranks(),
                      [&](std::int64_t) { return !options.must_stop(); });
    Progress progress("dense simplex");
    pivoting.observer = [&](bool stops) {
      if (progress.due()) progress.update(-1, fmt::format("{} iterations", pivoting.iterations));
      if (!ranks.is_root() || !saver.is_due(stops)) return;
      saver.keep(saved_at(set, pivoting, backend).packed());
    };
    solution = solution_at(iterate(pivoting, set, options), pivoting, backend);
  }
  broadcast_solution(solution, ranks, 0);
  return solution;
}

}  // namespace tercet::lp::dense
