// Column pivoting with a threshold, in blocks. Each round, one rank pivots among a few promising
// columns for as long as a pivot is within a factor of the best that any column could offer; one
// block reflector then updates the rest at the speed of a matrix product.

#include "qr/solve/pivoting.hpp"

#include <cmath>
#include <tuple>
#include <utility>

#include "core/stage_timer.hpp"
#include "qr/factor/small.hpp"
#include "qr/kernels/kernels.hpp"
#include "qr/solve/triangular.hpp"

namespace tercet::qr {
namespace {

constexpr Index most_candidates = 48;

/// A column that is not yet a pivot.
struct Contender {
  Index column;
  int weight;
  double norm;
  double rest;  ///< The fraction of its length that lies outside the span of the pivots.
};

double largest_rest(std::span<const Contender> contenders) {
  return contenders.empty() ? 0 : std::ranges::max(contenders, {}, &Contender::rest).rest;
}

/// The least rest that a pivot may have, when the largest may be `best`.
double pivot_bar(double best, double rcond) { return std::max(best / 2, std::nextafter(rcond, 2)); }

/// Orders contenders so that the better pivot, of those with a rest of at least `bar`, is less.
auto preference(double bar) {
  return [bar](const Contender& each) {
    return std::tuple(each.rest < bar, each.rest < bar ? 0 : -each.weight, -each.rest, each.column);
  };
}

/// Pivots by modified Gram-Schmidt among `candidates`, whose remaining rows are `columns`, while no
/// other column, with a rest of up to `others`, could be much better. Returns their positions.
std::vector<Index> pivot_among(std::vector<Contender> candidates, Matrix columns, double others,
                               double rcond) {
  std::vector<Index> taken;
  while (true) {
    const double bar = pivot_bar(std::max(others, largest_rest(candidates)), rcond);
    const auto best = std::ranges::min_element(candidates, {}, preference(bar));
    if (best->rest < bar) return taken;
    taken.push_back(best - candidates.begin());
    const Matrix pivot(columns.view().column_block({taken.back(), taken.back() + 1}));
    const double* direction = pivot.values().data();
    std::vector<double> dots(candidates.size());
    kernels::add_column_dots(-1 / kernels::sum_of_squares(pivot.values()), columns, direction,
                             dots.data());
    kernels::add_outer_product(1, direction, dots.data(), columns);
    std::ranges::fill(columns.view().column(taken.back()), 0);
    for (Index j = 0; j < columns.columns(); ++j) {
      candidates[j].rest =
          std::sqrt(kernels::sum_of_squares(columns.view().column(j))) / candidates[j].norm;
    }
  }
}

class Pivoting {
 public:
  Pivoting(const DistributedView& r, std::span<const int> weights, double rcond, Backend& backend)
      : rest_(r), rcond_(rcond), backend_(backend) {
    Matrix norms = upper_column_norms(r);
    ranks().broadcast(norms.values());
    for (Index j = 0; j < r.columns.size; ++j) {
      if (norms(j, 0) > 0) contenders_.push_back({j, weights[j], norms(j, 0), 1});
    }
    keep_upper(r);
  }

  std::vector<Index> run(int threads) {
    while (largest_rest(contenders_) > rcond_) {
      std::ranges::sort(contenders_, {}, preference(pivot_bar(largest_rest(contenders_), rcond_)));
      take_block();
      measure(threads);
    }
    std::ranges::sort(pivots_);
    return pivots_;
  }

 private:
  void take_block() {
    const auto count = std::min<Index>(most_candidates, std::ssize(contenders_));
    std::vector<Index> list(count);
    std::ranges::transform(std::span(contenders_).first(count), list.begin(), &Contender::column);
    const Matrix columns = all_rows(shared_columns(rest_, list), rest_.rows, rest_.grid->down());
    std::vector<Index> taken;
    if (ranks().is_root()) {
      taken = pivot_among({contenders_.begin(), contenders_.begin() + count}, columns,
                          largest_rest(std::span(contenders_).subspan(count)), rcond_);
      taken.resize(std::min<Index>(std::ssize(taken), columns.rows()));
    }
    ranks().broadcast_resizing(taken);
    Matrix panel(columns.rows(), std::ssize(taken));
    for (Index j = 0; j < panel.columns(); ++j) {
      std::ranges::copy(columns.view().column(taken[j]), panel.view().column(j).begin());
      pivots_.push_back(std::exchange(contenders_[taken[j]].column, -1));
    }
    std::erase_if(contenders_, [](const Contender& each) { return each.column < 0; });
    eliminate(std::move(panel));
  }

  void eliminate(Matrix panel) {
    const Index width = panel.columns();
    Matrix t;
    if (ranks().is_root()) t = factor_unblocked(panel, Need::whole_t).t_transposed;
    ranks().broadcast(panel.values());
    broadcast(ranks(), t, width, width);
    backend_.reflect({my_rows(panel, rest_.rows), t}, Apply::q_transposed, rest_.local,
                     rest_.grid->down(), {});
    rest_ = rest_.block({width, rest_.rows.size}, {0, rest_.columns.size});
  }

  void measure(int threads) {
    Matrix squares = reduce_columns(rest_, Reduction::sum, threads, kernels::sum_of_squares);
    ranks().broadcast(squares.values());
    for (Contender& each : contenders_) each.rest = std::sqrt(squares(each.column, 0)) / each.norm;
  }

  Communicator& ranks() const { return rest_.grid->all(); }

  DistributedView rest_;  // The rows below the pivots'.
  double rcond_;
  Backend& backend_;
  std::vector<Contender> contenders_;
  std::vector<Index> pivots_;
};

}  // namespace

std::vector<Index> independent_columns(const DistributedView& r, std::span<const int> weights,
                                       double rcond, Backend& backend, int threads) {
  const StageTimer timer("pivoting");
  return Pivoting(r, weights, rcond, backend).run(threads);
}

}  // namespace tercet::qr
