#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/revised_backend.hpp"

namespace tercet::lp {

/// The indices, ascending, of the `count` least keys; never one whose key is +infinity.
std::vector<Index> least_of(std::span<const double> keys, Index count);

/// For a model with far more columns than rows: iterations see only the columns with the least
/// reduced costs, and all are priced now and then to choose again. The basis, its factors and the
/// dual weights carry on throughout. The set grows a little each time, so sifting cannot cycle.
class Sifting final : public Shortlist {
 public:
  Sifting(const SparseMatrix& matrix, State& state, RevisedBackend& backend, Communicator& ranks,
          int threads);

  void choose(Edges edges) override;
  bool admit_blockers(std::span<const double> certificate) override;
  [[nodiscard]] std::int64_t pivots_between_choices() const override { return period_; }
  [[nodiscard]] std::int64_t work() const override { return work_; }

 private:
  /// A' prices, split over the ranks and their threads, and then known to all.
  void price_all(std::span<const double> prices, std::vector<double>& products);

  const SparseMatrix& matrix_;
  State& state_;
  RevisedBackend& backend_;
  Communicator& ranks_;
  int threads_;
  double size_;
  std::int64_t period_ = 0;
  std::int64_t work_ = 0;
  std::vector<double> products_;
  std::vector<double> keys_;
  std::vector<Index> pinned_;
};

}  // namespace tercet::lp
