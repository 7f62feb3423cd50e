// With F the taller of A and Aᵀ, F = F₁ Z, where F₁ has independent columns and Z independent rows.
// Then A⁺ is Z⁺ F₁⁺ or F₁⁺ᵀ Z⁺ᵀ: a least-squares solve, then one of minimum norm. At full rank Z =
// I.

#include "qr/solve/least_squares.hpp"

#include <cmath>
#include <limits>

#include "parallel/agreement.hpp"
#include "qr/kernels/kernels.hpp"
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
  for (Index first = 0; first < b.columns().size; first += f.batch_size()) {
    const Range columns{first, std::min(b.columns().size, first + f.batch_size())};
    inverse.apply(b.view(), columns, settings.refine, solution.x.view());
    if (settings.monitor && b.grid().all().any(settings.monitor(1))) {
      if (columns.end < b.columns().size)
        throw AgreedError(Stopped("stopped before every right-hand side was solved"));
    }
  }
  solution.refinement_steps = f.refinement_steps();
  return solution;
}

}  // namespace tercet::qr
