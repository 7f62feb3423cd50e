// With F the taller of A and Aᵀ, F = F₁ Z, where F₁ has independent columns and Z independent rows.
// Then A⁺ is Z⁺ F₁⁺ or F₁⁺ᵀ Z⁺ᵀ: a least-squares solve, then one of minimum norm. At full rank Z =
// I.

#include "qr/solve/least_squares.hpp"

#include <cmath>
#include <limits>

#include "parallel/agreement.hpp"
#include "qr/kernels/kernels.hpp"
#include "qr/restart/restart.hpp"
#include "qr/solve/tall_system.hpp"

namespace tercet::qr {
namespace {

double default_rcond(const DistributedMatrix& a) {
  const Index size = std::max({a.rows().size, a.columns().size, Index{64}});
  return static_cast<double>(size) * std::numeric_limits<double>::epsilon();
}

/// Some columns of b with all their rows.
Matrix whole_columns(const DistributedView& b, Range columns) {
  return gathered(b.block({0, b.rows.size}, columns));
}

/// The two solves, either of which may be missing.
struct Pseudoinverse {
  TallSystem* least_squares = nullptr;
  TallSystem* minimum_norm = nullptr;
  bool is_wide = false;  ///< If so, both systems are on the transposed grid.

  /// Sets some columns of x from those of b.
  void apply(const DistributedView& b, Range columns, bool refine, const DistributedView& x) const {
    Matrix y = is_wide ? whole_columns(b, columns) : shared_columns(b, columns);
    if (least_squares != nullptr) {
      if (is_wide) y = my_rows(y, least_squares->matrix().rows());
      y = least_squares->least_squares(std::move(y), refine);
    }
    if (minimum_norm != nullptr) {
      const DistributedMatrix& tall = minimum_norm->matrix();
      y = all_rows(minimum_norm->minimum_norm(std::move(y), refine), tall.rows(),
                   tall.grid().down());
    }
    if (x.grid->all().any(std::isinf(kernels::largest_magnitude(y.values())))) {
      throw AgreedError(RunError("the solution is too large for double precision"));
    }
    keep_mine(y, x.block({0, x.rows.size}, columns));
  }
};

/// Collective. How many columns of x an earlier run has found.
Index restore_solution(Restart* restart, const DistributedView& x) {
  const auto notes = restart != nullptr ? restart->keep(Restart::Part::solution, x) : std::nullopt;
  return notes ? static_cast<Index>(notes->front()) : 0;
}

/// Collective. Between two batches of right-hand sides.
void rest_after(Index columns, const SolveSettings& settings, Communicator& ranks) {
  if (settings.monitor && ranks.any(settings.monitor(1))) {
    throw AgreedError(Stopped("stopped before every right-hand side was solved"));
  }
  if (settings.restart == nullptr) return;
  settings.restart->note(Restart::Part::solution, {static_cast<double>(columns)});
  settings.restart->rest();
}

}  // namespace

Solution solve_least_squares(DistributedMatrix a, const DistributedMatrix& b,
                             const SolveSettings& settings, Backend& backend) {
  Solution solution{b.zeros(a.columns().size, b.columns().size)};
  const bool is_wide = a.rows().size < a.columns().size;
  const double rcond = settings.rcond.value_or(default_rcond(a));
  if (is_wide) a = a.transposed();
  TallSystem f(std::move(a), rcond, settings, backend);
  solution.rank = f.rank();
  solution.condition = f.condition();
  if (f.rank() == 0) return solution;

  std::optional<TallSystem> z;
  if (const Index columns = f.matrix().columns().size; f.rank() < columns) {
    if (settings.reserve) settings.reserve(2 * static_cast<double>(columns * f.rank()));
    z.emplace(f.dependencies(), std::nullopt, settings, backend);
  }
  Pseudoinverse inverse{&f, z ? &*z : nullptr, is_wide};
  if (is_wide) std::swap(inverse.least_squares, inverse.minimum_norm);
  for (Index done = restore_solution(settings.restart, solution.x.view());
       done < b.columns().size;) {
    const Range columns{done, std::min(b.columns().size, done + f.batch_size())};
    inverse.apply(b.view(), columns, settings.refine, solution.x.view());
    done = columns.end;
    if (done < b.columns().size) rest_after(done, settings, b.grid().all());
  }
  solution.refinement_steps = f.refinement_steps();
  return solution;
}

}  // namespace tercet::qr
