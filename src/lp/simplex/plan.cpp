#include "lp/simplex/plan.hpp"

#include <array>

#include "lp/start/first_order.hpp"

namespace tercet::lp {
namespace {

using Kind = Approach::Kind;

/// A smaller model is solved before another thread has started.
constexpr Index entries_worth_a_race = 2000;
/// Pricing fewer takes less time than one more rank adds to an iteration's collectives.
constexpr Index entries_worth_a_rank = 200'000;
/// From about here, pricing takes the CPU longer than a device takes to start and be filled.
constexpr Index entries_worth_a_device = 20'000'000;

bool has_columns_per_row(const ScaledModel& model, double ratio) {
  return model.structurals() > ratio * model.rows() + 1000;
}

/// Whether pricing takes so much of an iteration that splitting it beats a race.
bool pricing_dominates(const ScaledModel& model) {
  const std::int64_t entries = model.matrix.entries();
  return entries > 4'000'000 && entries > std::int64_t{500} * model.rows();
}

Approach primal_approach(const ScaledModel& model) {
  return {Kind::primal, has_columns_per_row(model, 10)};
}

/// The dual simplex does best on hypersparse models and the guided start on hard ones, and no cheap
/// test tells them apart. On very wide models the primal sifts well and the dual does not.
std::vector<Approach> cold_approaches(const ScaledModel& model) {
  const Approach guided{Kind::guided, has_columns_per_row(model, 6)};
  const Approach primal = primal_approach(model);
  const bool is_very_wide = has_columns_per_row(model, 20) && model.structurals() > 20'000;
  const Approach dual{Kind::dual};
  if (is_very_wide) return {primal, guided, dual};
  return {dual, guided, primal, {.kind = Kind::dual, .seed = 1}};
}

}  // namespace

std::string Approach::name() const {
  constexpr std::array names{"dual simplex", "primal simplex", "guided dual simplex",
                             "warm-started simplex"};
  return std::string(names[static_cast<int>(kind)]) + (sifts ? " with sifting" : "");
}

Plan plan_for(const ScaledModel& model, const SimplexOptions& options, bool is_warm) {
  Plan plan;
  plan.splits_columns = options.parallel == Parallel::columns ||
                        (options.parallel == Parallel::automatic && pricing_dominates(model));
  plan.suits_devices = pricing_dominates(model) && model.matrix.entries() >= entries_worth_a_device;
  if (options.parallel == Parallel::automatic) {
    plan.most_ranks = model.matrix.entries() / entries_worth_a_rank;
  }
  const bool is_small = model.matrix.entries() < entries_worth_a_race;
  if (options.method == Method::primal) {
    plan.approaches = {primal_approach(model)};
  } else if (options.method == Method::automatic && is_warm) {
    plan.approaches = {{Kind::warm}};
  } else if (options.method == Method::dual || (is_small && options.parallel != Parallel::race)) {
    plan.approaches = {{Kind::dual}};
  } else {
    plan.approaches = cold_approaches(model);
    if (options.expects_no_optimum) {  // there is nothing to estimate
      std::erase_if(plan.approaches, [](Approach each) { return each.kind == Kind::guided; });
    }
    plan.trial_work = first_order_work(model);
  }
  for (int slot = 0; slot < std::ssize(plan.approaches); ++slot) plan.approaches[slot].slot = slot;
  return plan;
}

}  // namespace tercet::lp
