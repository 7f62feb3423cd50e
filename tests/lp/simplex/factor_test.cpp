#include "lp/factor/factor.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/random.hpp"
#include "support/vector_targets.hpp"

namespace tercet::lp {
namespace {

struct FactorShape {
  Index rows;
  double entries_per_column;
};

/// Column j has a large entry in row j % rows, so the first `rows` columns are a basis.
SparseMatrix random_columns(FactorShape shape, Random& random) {
  SparseMatrix matrix;
  matrix.rows = shape.rows;
  for (Index j = 0; j < 3 * shape.rows; ++j) {
    std::set<Index> rows;
    const auto count = static_cast<int>(random.uniform(0, 2 * shape.entries_per_column));
    for (int k = 0; k < count; ++k) rows.insert(static_cast<Index>(random.below(shape.rows)));
    rows.erase(j % shape.rows);
    for (const Index i : rows) matrix.push(i, random.uniform(-1, 1));
    matrix.push(j % shape.rows, 2 + std::sqrt(count));
    matrix.end_column();
  }
  return matrix;
}

std::vector<double> unpacked(SparseView vector, Index size) {
  std::vector<double> dense(size);
  vector.add_to(dense, 1);
  return dense;
}

double largest_magnitude(std::span<const double> vector) {
  double largest = 0;
  for (const double entry : vector) largest = std::max(largest, std::abs(entry));
  return largest;
}

/// A basis and its factors, with residuals worked out from the matrix itself.
struct FactoredBasis {
  explicit FactoredBasis(SparseMatrix columns) : matrix(std::move(columns)), basic(matrix.rows) {
    std::iota(basic.begin(), basic.end(), 0);
  }

  [[nodiscard]] double residual(SparseView x, SparseView rhs) const {
    std::vector<double> error = unpacked(rhs, matrix.rows);
    for (Index k = 0; k < x.size(); ++k)
      matrix.column(basic[x.index[k]]).add_to(error, -x.value[k]);
    return largest_magnitude(error) / (1 + largest_magnitude(x.value));
  }

  [[nodiscard]] double transposed_residual(SparseView y, SparseView rhs) const {
    const std::vector<double> dense = unpacked(y, matrix.rows);
    std::vector<double> error = unpacked(rhs, matrix.rows);
    for (Index i = 0; i < matrix.rows; ++i) error[i] -= matrix.column(basic[i]).dot(dense);
    return largest_magnitude(error) / (1 + largest_magnitude(y.value));
  }

  /// Brings in a column on its largest pivot, checking every kind of solve on the way.
  void exchange(Index entering, SparseView other) {
    PackedVector plain(matrix.rows);
    PackedVector column(matrix.rows);
    std::vector<double> products(column.value.size());
    factor.solve(other, plain);
    EXPECT_LT(residual(plain.view(), other), 1e-9);
    factor.solve_entering(matrix.column(entering), column, other, products);
    EXPECT_LT(residual(column.view(), matrix.column(entering)), 1e-9);
    const std::vector<double> expected = unpacked(plain.view(), matrix.rows);
    Index best = 0;
    for (Index k = 0; k < column.count; ++k) {
      EXPECT_NEAR(products[k], expected[column.index[k]], 1e-9);
      if (std::abs(column.value[k]) > std::abs(column.value[best])) best = k;
    }

    PackedVector row(matrix.rows);
    const double one = 1;
    factor.solve_transposed(other, plain);
    EXPECT_LT(transposed_residual(plain.view(), other), 1e-9);
    factor.solve_leaving(column.index[best], row, other, plain);
    EXPECT_LT(transposed_residual(plain.view(), other), 1e-9);
    EXPECT_LT(transposed_residual(row.view(), {{&column.index[best], 1}, {&one, 1}}), 1e-9);
    factor.update(column.value[best]);
    basic[column.index[best]] = entering;
  }

  SparseMatrix matrix;
  std::vector<Index> basic;
  Factor factor;
};

TEST(Factor, SolvesStayRightThroughUpdatesFromHypersparseToDense) {
  test::on_each_vector_target([] {
    for (const FactorShape shape :
         {FactorShape{1, 1}, {5, 2}, {3000, 1}, {700, 1.6}, {300, 4}, {67, 40}}) {
      SCOPED_TRACE(shape.rows);
      Random random(shape.rows);
      FactoredBasis basis(random_columns(shape, random));
      const auto any_column = [&] { return static_cast<Index>(random.below(3 * shape.rows)); };
      for (int update = 0; update < 180; ++update) {
        if (update % 90 == 0) {
          ASSERT_TRUE(basis.factor.factorise(basis.matrix, basis.basic).empty());
        }
        basis.exchange(any_column(), basis.matrix.column(any_column()));
      }
    }
  });
}

TEST(Factor, NamesUnitColumnsThatMendASingularBasis) {
  for (const FactorShape shape : {FactorShape{40, 0.5}, {200, 3}, {60, 30}}) {
    Random random(7);
    FactoredBasis basis(random_columns(shape, random));
    const Index first_unit = basis.matrix.columns();
    for (Index i = 0; i < shape.rows; ++i) {
      basis.matrix.push(i, 1);
      basis.matrix.end_column();
    }
    basis.matrix.end_column();
    basis.basic[3] = basis.basic[30] = basis.basic[11];
    basis.basic[20] = basis.matrix.columns() - 1;  // empty

    const auto dependencies = basis.factor.factorise(basis.matrix, basis.basic);
    EXPECT_EQ(dependencies.size(), 3);
    for (const auto [position, row] : dependencies) basis.basic[position] = first_unit + row;
    ASSERT_TRUE(basis.factor.factorise(basis.matrix, basis.basic).empty());
    basis.exchange(shape.rows, basis.matrix.column(5));
  }
}

TEST(Factor, OutgrowsItsFirstEstimateAndLearnsFromThat) {
  Random random(3);
  FactoredBasis basis(random_columns({900, 5}, random));
  ASSERT_TRUE(basis.factor.factorise(basis.matrix, basis.basic).empty());
  EXPECT_GT(basis.factor.workspace().used, basis.factor.workspace().estimated);
  basis.exchange(1000, basis.matrix.column(2000));
  ASSERT_TRUE(basis.factor.factorise(basis.matrix, basis.basic).empty());
  EXPECT_LE(basis.factor.workspace().used, basis.factor.workspace().estimated);
}

TEST(Factor, IsWornByAnUpdateThatDisagreesWithItsPivot) {
  Random random(5);
  FactoredBasis basis(random_columns({50, 2}, random));
  ASSERT_TRUE(basis.factor.factorise(basis.matrix, basis.basic).empty());
  PackedVector column(50);
  PackedVector row(50);
  basis.factor.solve_entering(basis.matrix.column(70), column);
  basis.factor.solve_leaving(column.index[0], row);
  EXPECT_FALSE(basis.factor.worn());
  basis.factor.update(1.001 * column.value[0]);
  EXPECT_TRUE(basis.factor.worn());
}

}  // namespace
}  // namespace tercet::lp
