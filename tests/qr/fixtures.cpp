#include "qr/fixtures.hpp"

#include <cmath>
#include <limits>

#include "qr/generate.hpp"
#include "support/ranks.hpp"

extern "C" {
void dorgqr_(const int* m, const int* n, const int* k, double* a, const int* lda, const double* tau,
             double* work, const int* lwork, int* info);
void dgemm_(const char*, const char*, const int* m, const int* n, const int* k, const double* alpha,
            const double* a, const int* lda, const double* b, const int* ldb, const double* beta,
            double* c, const int* ldc, std::size_t, std::size_t);
}

namespace tercet::qr::testing {
namespace {

Matrix edited(Matrix a, const std::function<double(Index, Index, double)>& entry) {
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) a(i, j) = entry(i, j, a(i, j));
  }
  return a;
}

double absolute_sum(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::abs(value);
  return std::isnan(sum) ? HUGE_VAL : sum;
}

}  // namespace

void on_each_grid(const std::function<void(const Grid&)>& body) {
  for (const GridShape shape : {GridShape{1, 1}, {1, 2}, {2, 1}, {2, 2}, {1, 3}, {2, 3}}) {
    if (shape.rows * shape.columns == 1 && test::world().size() > 1) continue;  // Run alone too.
    SCOPED_TRACE(std::to_string(shape.rows) + "x" + std::to_string(shape.columns) + " grid");
    test::on_rank_counts({shape.rows * shape.columns},
                         [&](Communicator& ranks) { body(Grid(ranks, shape)); });
  }
}

DistributedMatrix distribute(ConstView whole, const Grid& grid, Index block) {
  DistributedMatrix matrix(grid, whole.rows, whole.columns, block);
  keep_mine(whole, matrix.view());
  return matrix;
}

Matrix random_matrix(Index rows, Index columns, std::uint64_t seed) {
  Matrix a(rows, columns);
  fill_random(on_one_rank(a, Grid()), seed, 1);
  return a;
}

Matrix with_spectrum(Index rows, Index columns, double condition, Index rank) {
  const DistributedMatrix a(Grid(), rows, columns, 32);
  fill_with_spectrum(a, {condition, rank}, 7, 1);
  return Matrix(a.local());
}

Matrix matrix_of(std::initializer_list<std::initializer_list<double>> rows) {
  return edited(Matrix(std::ssize(rows), std::ssize(*rows.begin())),
                [&](Index i, Index j, double) { return rows.begin()[i].begin()[j]; });
}

Matrix scale_columns(Matrix a, const std::function<double(Index)>& factor) {
  return edited(std::move(a), [&](Index, Index j, double x) { return x * factor(j); });
}

std::vector<NamedMatrix> hard_matrices(Index rows, Index columns) {
  const Index full = std::min(rows, columns);
  const Matrix random = random_matrix(rows, columns);
  const Matrix tame = with_spectrum(rows, columns, 2, full);
  const auto from_random = [&](const auto& entry) { return edited(random, entry); };
  return {
      {"diagonal", from_random([](Index i, Index j, double x) { return i == j ? x : 0; })},
      {"upper", from_random([](Index i, Index j, double x) { return i <= j ? x : 0; })},
      {"lower", from_random([](Index i, Index j, double x) { return i >= j ? x : 0; })},
      {"condition 2", tame},
      {"condition 2e7", with_spectrum(rows, columns, 2.1e7, full)},
      {"condition 5e14", with_spectrum(rows, columns, 4.5e14, full)},
      {"near underflow", scale_columns(tame, [](Index) { return 2.5e-293; })},
      {"near overflow", scale_columns(tame, [](Index) { return 4e292; })},
      {"condition 30", with_spectrum(rows, columns, 30, full)},
      {"low rank", with_spectrum(rows, columns, 10, full / 3)},
      {"zero", Matrix(rows, columns)},
      {"ones", from_random([](Index, Index, double) { return 1; })},
      {"positive", from_random([](Index, Index, double x) { return 1 + x; })},
      {"zero columns", scale_columns(random, [](Index j) { return j % 5 == 1 ? 0 : 1; })},
      {"repeated columns", from_random([&](Index i, Index j, double) { return random(i, j / 2); })},
      {"graded columns", scale_columns(random, [](Index j) { return std::pow(1e70, j % 9 - 4); })},
      {"graded rows", from_random([](Index i, Index, double x) {
         return std::ldexp(x, -static_cast<int>(i % 600));
       })},
  };
}

Matrix product(ConstView a, ConstView b) {
  Matrix c(a.rows, b.columns);
  if (a.empty() || b.empty()) return c;
  const auto [m, n, k, lda, ldb] =
      std::array{static_cast<int>(a.rows), static_cast<int>(b.columns), static_cast<int>(a.columns),
                 static_cast<int>(a.stride), static_cast<int>(b.stride)};
  const double one = 1;
  dgemm_("N", "N", &m, &n, &k, &one, a.data, &lda, b.data, &ldb, &one, c.values().data(), &m, 1, 1);
  return c;
}

double distance(ConstView a, ConstView b) {
  if (a.rows != b.rows || a.columns != b.columns) return HUGE_VAL;
  Matrix difference(a);
  add(-1, b, difference);
  return largest_entry(difference);
}

double largest_entry(ConstView a) {
  double largest = 0;
  for (Index j = 0; j < a.columns; ++j) {
    for (const double x : a.column(j))
      largest = std::isnan(x) ? HUGE_VAL : std::max(largest, std::abs(x));
  }
  return largest;
}

Matrix explicit_q(ConstView factors, std::span<const double> tau) {
  const int m = static_cast<int>(factors.rows);
  const int k = static_cast<int>(tau.size());
  const int lwork = 64 * k;
  Matrix q(factors.column_block({0, k}));
  if (k == 0) return q;
  std::vector<double> work(lwork);
  int info = 0;
  dorgqr_(&m, &k, &k, q.values().data(), &m, tau.data(), work.data(), &lwork, &info);
  return q;
}

Ratios judge_factors(ConstView original, ConstView factors, std::span<const double> tau) {
  if (tau.empty()) return {0, 0};
  const double unit = static_cast<double>(original.rows) * 0x1p-53;
  const Matrix q = explicit_q(factors, tau);
  const Matrix r = edited(Matrix(factors.row_block({0, q.columns()})),
                          [](Index i, Index j, double x) { return i <= j ? x : 0; });
  Matrix residual = product(q, r);
  add(-1, original, residual);
  Matrix loss = product(transposed(q), q);
  add(-1, Matrix::identity(q.columns()), loss);
  Ratios ratios{0, 0};
  for (Index j = 0; j < original.columns; ++j) {
    const double error = absolute_sum(residual.view().column(j));
    if (error > 0)
      ratios.residual = std::max(ratios.residual, error / absolute_sum(original.column(j)) / unit);
    if (j < q.columns()) {
      ratios.orthogonality =
          std::max(ratios.orthogonality, absolute_sum(loss.view().column(j)) / unit);
    }
  }
  return ratios;
}

}  // namespace tercet::qr::testing
