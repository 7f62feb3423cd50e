#include "qr/kernels/kernels.hpp"

#include <cmath>

#include "core/random.hpp"
#include "qr/fixtures.hpp"
#include "support/vector_targets.hpp"

namespace tercet::qr::testing {
namespace {

/// A random matrix inside a larger one, so that a kernel that strays changes the frame.
struct Framed {
  Framed(Index rows, Index columns, std::uint64_t seed)
      : frame(random_matrix(rows + 3, columns + 2, seed)),
        view(frame.view().block({1, rows + 1}, {1, columns + 1})) {}
  Matrix frame;
  View view;
};

/// Calls body(rows, width, columns) on sizes around the edges of tiles and chunks, on each target.
template <class Body>
void on_awkward_sizes(const Body& body) {
  test::on_each_vector_target([&] {
    Random random(5);
    for (int trial = 0; trial < 150; ++trial) {
      const auto size = [&](Index most) { return static_cast<Index>(random.below(most + 1)); };
      const Index rows = size(trial % 5 == 0 ? 700 : 70);
      const Index width = size(trial % 7 == 0 ? 130 : 40);
      const Index columns = size(20);
      SCOPED_TRACE(::testing::Message() << rows << " x " << width << " x " << columns);
      body(rows, width, columns);
    }
  });
}

void clear_above_diagonal(View a) {
  for (Index j = 0; j < a.columns; ++j) fill(a.block({0, std::min(j, a.rows)}, {j, j + 1}), 0);
}

TEST(Kernels, ProductsMatchBlasAndTouchNothingElse) {
  on_awkward_sizes([](Index rows, Index width, Index columns) {
    for (const auto shape : {kernels::Shape::dense, kernels::Shape::lower}) {
      const Framed v(rows, width, 1);
      if (shape == kernels::Shape::lower) clear_above_diagonal(v.view);
      const Framed c(rows, columns, 2);
      const Framed w(width, columns, 3);
      const Framed expected_c(rows, columns, 2);
      const Framed expected_w(width, columns, 3);
      add(1, product(transposed(v.view), c.view), expected_w.view);
      kernels::add_transposed_product(v.view, c.view, w.view, shape);
      EXPECT_LT(distance(w.frame, expected_w.frame), 1e-12);
      add(-2, product(v.view, w.view), expected_c.view);
      kernels::add_product(-2, v.view, w.view, c.view, shape);
      EXPECT_LT(distance(c.frame, expected_c.frame), 1e-11);
    }
  });
}

TEST(Kernels, GramMatchesBlasInTheUpperTriangle) {
  on_awkward_sizes([](Index rows, Index width, Index) {
    const Framed a(rows, width, 1);
    Matrix gram(width, width);
    kernels::add_gram(a.view, gram);
    add(-1, product(transposed(a.view), a.view), gram);
    Matrix error = transposed(gram);
    clear_above_diagonal(error);
    EXPECT_LT(largest_entry(error), 1e-11);
  });
}

TEST(Kernels, SubstitutionUndoesATriangularProduct) {
  on_awkward_sizes([](Index rows, Index width, Index) {
    Matrix lower = random_matrix(width, width);
    clear_above_diagonal(lower);
    add(5, Matrix::identity(width), lower);
    const Matrix upper = transposed(lower);
    const Framed x(rows, width, 2);
    const Framed a(rows, width, 2);
    copy(product(x.view, upper), a.view);
    kernels::solve_right(a.view, upper);
    EXPECT_LT(distance(a.frame, x.frame), 1e-13);
  });
}

TEST(Kernels, OuterProductMatchesBlas) {
  on_awkward_sizes([](Index rows, Index width, Index) {
    const Matrix x = random_matrix(rows, 1, 4);
    const Matrix y = random_matrix(1, width, 5);
    const Framed a(rows, width, 1);
    const Framed expected(rows, width, 1);
    add(3, product(x, y), expected.view);
    kernels::add_outer_product(3, x.values().data(), y.values().data(), a.view);
    EXPECT_LT(distance(a.frame, expected.frame), 1e-14);
  });
}

TEST(Kernels, LargestMagnitudeSeesEveryPlaceAndEveryNan) {
  test::on_each_vector_target([] {
    for (std::size_t place = 0; place < 19; ++place) {
      std::vector<double> values(19, 1);
      values[place] = -3;
      EXPECT_EQ(kernels::largest_magnitude(values), 3);
      values[place] = std::nan("");
      EXPECT_EQ(kernels::largest_magnitude(values), HUGE_VAL);
    }
  });
}

TEST(Kernels, AccurateProductsAreExactForIntegersOfNinetyBits) {
  __extension__ using Wide = __int128;
  const auto integers = [](Index rows, Index columns, std::uint64_t seed) {
    Matrix a = random_matrix(rows, columns, seed);
    for (double& value : a.values()) value = std::round(value * 0x1p42);
    return a;
  };
  on_awkward_sizes([&](Index rows, Index width, Index) {
    const Matrix a = integers(rows, width, 1);
    const Matrix x = integers(width, 1, 2);
    const Matrix r = integers(rows, 1, 3);
    std::vector<double> high(rows + width);
    std::vector<double> low(rows + width);
    kernels::subtract_products_accurately(a, x.values().data(), r.values().data(),
                                          {high.data(), low.data()},
                                          {high.data() + rows, low.data() + rows});
    std::vector<Wide> error(rows + width);
    for (Index i = 0; i < rows + width; ++i)
      error[i] = static_cast<Wide>(high[i]) + static_cast<Wide>(low[i]);
    for (Index j = 0; j < width; ++j) {
      for (Index i = 0; i < rows; ++i) {
        error[i] += static_cast<Wide>(a(i, j)) * static_cast<Wide>(x(j, 0));
        error[rows + j] += static_cast<Wide>(a(i, j)) * static_cast<Wide>(r(i, 0));
      }
    }
    EXPECT_EQ(std::ranges::count(error, 0), rows + width);
  });
}

}  // namespace
}  // namespace tercet::qr::testing
