#pragma once

#include "qr/solve/least_squares.hpp"
#include "qr/solve/residual.hpp"

namespace tercet::qr {

/// A matrix A that is no wider than tall, with the QR factorisation of A₁, a largest independent
/// set of its columns. Every call is collective.
class TallSystem {
 public:
  /// Without `rcond`, all columns are taken to be independent, and nothing is kept for a restart:
  /// such a matrix is a computed one, which another run may round and scale differently.
  TallSystem(DistributedMatrix a, std::optional<double> rcond, const SolveSettings& settings,
             Backend& backend);
  TallSystem(const TallSystem&) = delete;
  TallSystem& operator=(const TallSystem&) = delete;

  Index rank() const { return std::ssize(basis_); }
  double condition() const { return condition_; }
  int refinement_steps() const { return refinement_steps_; }
  const DistributedMatrix& matrix() const { return a_; }

  /// A₁⁺ b, the x that minimises ‖A₁ x - b‖, from this rank's rows of b.
  Matrix least_squares(Matrix b, bool refine);
  /// This rank's rows of A₁⁺ᵀ c, the shortest s with A₁ᵀ s = c.
  Matrix minimum_norm(Matrix c, bool refine);
  /// Zᵀ, where A = A₁ Z.
  DistributedMatrix dependencies();

  /// How many systems to solve at once.
  Index batch_size() const;

 private:
  using Wanted = Matrix Augmented::*;

  void scale_columns();
  void choose_basis(double rcond);
  void factor_basis();
  /// Z's columns for some columns outside the basis.
  Matrix weights(std::span<const Index> others, bool refine);
  /// The same from R, whose columns depend on each other as A's do and are far shorter.
  Matrix weights_from_r(std::span<const Index> others, TallSystem& basis_in_r) const;
  DistributedView r() const { return factors_.view().block({0, rank()}, {0, rank()}); }
  /// Solves the augmented system, but leaves Qᵀ s in place of s, which recover_tall() mends.
  Augmented solve(Augmented right_side);
  void recover_tall(Augmented& solution);
  Matrix solve_for(Wanted wanted, Augmented right_side, bool refine);

  const SolveSettings& settings_;
  Backend& backend_;
  Restart* restart_;
  int threads_;
  DistributedMatrix a_;  // Column j is divided by 2 to the power exponents_[j].
  std::vector<int> exponents_;
  std::vector<Index> basis_;
  DistributedMatrix factors_;
  std::optional<DistributedMatrix> triangle_;  // The R of all columns of a tall, deficient A.
  std::optional<Factorisation> qr_;
  double condition_ = 0;
  int refinement_steps_ = 0;
};

}  // namespace tercet::qr
