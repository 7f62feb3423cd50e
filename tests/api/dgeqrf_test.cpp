#include <gtest/gtest.h>

#include <cmath>
#include <thread>
#include <vector>

#include "core/random.hpp"

extern "C" {
void dgeqrf_(const int* m, const int* n, double* a, const int* lda, double* tau, double* work,
             const int* lwork, int* info);
void dgeqr2_(const int* m, const int* n, double* a, const int* lda, double* tau, double* work,
             int* info);
}

namespace tercet {
namespace {

/// A matrix with two spare rows, followed by its tau, after dgeqrf or LAPACK's own dgeqr2.
std::vector<double> factored(int m, int n, bool by_lapack) {
  const int lda = m + 2;
  std::vector<double> values(static_cast<std::size_t>(lda + 1) * n);
  Random random(3);
  for (double& value : values) value = random.uniform(-1, 1);
  double* tau = values.data() + lda * n;
  const int lwork = std::max(n, 1);
  std::vector<double> work(lwork);
  int info = 1;
  by_lapack ? dgeqr2_(&m, &n, values.data(), &lda, tau, work.data(), &info)
            : dgeqrf_(&m, &n, values.data(), &lda, tau, work.data(), &lwork, &info);
  EXPECT_EQ(info, 0);
  return values;
}

std::pair<int, double> info_and_workspace(int m, int n, int lda, int lwork) {
  double work = 0;
  int info = 1;
  dgeqrf_(&m, &n, nullptr, &lda, nullptr, &work, &lwork, &info);
  return {info, work};
}

TEST(Dgeqrf, GivesLapacksReflectorsWithTheLeastWorkspace) {
  for (const auto& [m, n] :
       {std::pair{0, 4}, {4, 0}, {1, 1}, {31, 31}, {301, 299}, {3000, 70}, {90, 400}}) {
    const std::vector<double> ours = factored(m, n, false);
    const std::vector<double> theirs = factored(m, n, true);
    for (std::size_t i = 0; i < ours.size(); ++i)
      ASSERT_NEAR(ours[i], theirs[i], 1e-11) << m << " x " << n;
  }
}

TEST(Dgeqrf, AnswersQueriesAndBadArgumentsAsLapackDoes) {
  EXPECT_EQ(info_and_workspace(50, 10, 50, -1), std::pair(0, 320.0));
  EXPECT_EQ(info_and_workspace(0, 10, 1, -1), std::pair(0, 1.0));
  EXPECT_EQ(info_and_workspace(1, 2000000000, 1, -1), std::pair(0, 2147483647.0));
  EXPECT_EQ(info_and_workspace(-1, 1, 1, 1).first, -1);
  EXPECT_EQ(info_and_workspace(1, -1, 1, 1).first, -2);
  EXPECT_EQ(info_and_workspace(2, 1, 1, 1).first, -4);
  EXPECT_EQ(info_and_workspace(1, 2, 1, 1).first, -7);
}

TEST(Dgeqrf, CanBeCalledFromSeveralThreadsAtOnce) {
  const std::vector<double> expected = factored(400, 300, false);
  std::vector<std::jthread> callers(3);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] { EXPECT_TRUE(factored(400, 300, false) == expected); });
  }
}

}  // namespace
}  // namespace tercet
