#include "lp/dense/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lp/dense/vectors_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tercet::lp::dense::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Wide = hn::CappedTag<T, 64 / sizeof(T)>;
template <class T>
using Single = hn::CappedTag<T, 1>;

/// Calls step(tag, i) for whole vectors, and then for the remaining elements one by one.
template <class T, class Step>
HWY_INLINE void for_each_vector(std::size_t n, Step step) {
  const std::size_t lanes = hn::Lanes(Wide<T>());
  std::size_t i = 0;
#pragma GCC unroll 4
  for (; i + lanes <= n; i += lanes) step(Wide<T>(), i);
  for (; i < n; ++i) step(Single<T>(), i);
}

/// The same for sum = step(tag, i, sum), with four sums to hide the latency of the additions.
template <class T, class Step>
HWY_INLINE T sum_over_vectors(std::size_t n, Step step) {
  const Wide<T> d;
  const std::size_t lanes = hn::Lanes(d);
  auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0;
  std::size_t i = 0;
  for (; i + 4 * lanes <= n; i += 4 * lanes) {
    s0 = step(d, i, s0);
    s1 = step(d, i + lanes, s1);
    s2 = step(d, i + 2 * lanes, s2);
    s3 = step(d, i + 3 * lanes, s3);
  }
  for (; i + lanes <= n; i += lanes) s0 = step(d, i, s0);
  auto rest = hn::Zero(Single<T>());
  for (; i < n; ++i) rest = step(Single<T>(), i, rest);
  return hn::GetLane(hn::SumOfLanes(d, hn::Add(hn::Add(s0, s1), hn::Add(s2, s3)))) +
         hn::GetLane(rest);
}

template <bool squared, class D, class T>
HWY_INLINE auto load_power(D d, const T* from) {
  const auto entries = hn::LoadU(d, from);
  return squared ? hn::Mul(entries, entries) : entries;
}

template <class T, bool squared>
T dot(const T* a, const T* b, std::size_t n) {
  return sum_over_vectors<T>(n, [=](auto d, std::size_t i, auto sum) HWY_ATTR {
    return hn::MulAdd(load_power<squared>(d, a + i), hn::LoadU(d, b + i), sum);
  });
}

template <class T, bool squared>
void add(T factor, const T* a, T* y, std::size_t n) {
  for_each_vector<T>(n, [=](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::Set(d, factor), load_power<squared>(d, a + i), hn::LoadU(d, y + i)),
               d, y + i);
  });
}

double eliminate_with_dot(double factor, const double* eta, double* column, const double* edge,
                          std::size_t n) {
  return sum_over_vectors<double>(n, [=](auto d, std::size_t i, auto sum) HWY_ATTR {
    const auto old = hn::LoadU(d, column + i);
    hn::StoreU(hn::NegMulAdd(hn::Set(d, factor), hn::LoadU(d, eta + i), old), d, column + i);
    return hn::MulAdd(old, hn::LoadU(d, edge + i), sum);
  });
}

void eliminate_with_sum(double factor, const double* eta, double* column, double* sum,
                        std::size_t n) {
  for_each_vector<double>(n, [=](auto d, std::size_t i) HWY_ATTR {
    const auto old = hn::LoadU(d, column + i);
    hn::StoreU(hn::NegMulAdd(hn::Set(d, factor), hn::LoadU(d, eta + i), old), d, column + i);
    hn::StoreU(hn::MulAdd(hn::Set(d, factor), old, hn::LoadU(d, sum + i)), d, sum + i);
  });
}

/// Three vectors of four columns stay in registers for the whole depth.
HWY_INLINE void add_product_to_tile(const double* block, const double* factors, std::size_t depth,
                                    double* tile, std::size_t stride) {
  const Wide<double> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto load = [&](std::size_t j, std::size_t v)
                        HWY_ATTR { return hn::LoadU(d, tile + j * stride + v * lanes); };
  auto a0 = load(0, 0), a1 = load(0, 1), a2 = load(0, 2), b0 = load(1, 0), b1 = load(1, 1),
       b2 = load(1, 2);
  auto c0 = load(2, 0), c1 = load(2, 1), c2 = load(2, 2), d0 = load(3, 0), d1 = load(3, 1),
       d2 = load(3, 2);
  for (std::size_t t = 0; t < depth; ++t, block += tile_rows, factors += tile_columns) {
    const auto p0 = hn::LoadU(d, block), p1 = hn::LoadU(d, block + lanes),
               p2 = hn::LoadU(d, block + 2 * lanes);
    const auto update = [&](double factor, auto& v0, auto& v1, auto& v2) HWY_ATTR {
      v0 = hn::MulAdd(p0, hn::Set(d, factor), v0);
      v1 = hn::MulAdd(p1, hn::Set(d, factor), v1);
      v2 = hn::MulAdd(p2, hn::Set(d, factor), v2);
    };
    update(factors[0], a0, a1, a2);
    update(factors[1], b0, b1, b2);
    update(factors[2], c0, c1, c2);
    update(factors[3], d0, d1, d2);
  }
  const auto store = [&](std::size_t j, auto v0, auto v1, auto v2) HWY_ATTR {
    hn::StoreU(v0, d, tile + j * stride);
    hn::StoreU(v1, d, tile + j * stride + lanes);
    hn::StoreU(v2, d, tile + j * stride + 2 * lanes);
  };
  store(0, a0, a1, a2);
  store(1, b0, b1, b2);
  store(2, c0, c1, c2);
  store(3, d0, d1, d2);
}

void add_product(const double* panel, const double* factors, std::size_t depth, double* columns,
                 std::size_t stride) {
  for (std::size_t first = 0; first < stride; first += tile_rows) {
    for (std::size_t i = 0; i < tile_rows; i += 3 * hn::Lanes(Wide<double>())) {
      add_product_to_tile(panel + first * depth + i, factors, depth, columns + first + i, stride);
    }
  }
}

template <class T>
constexpr VectorKernels<T> vector_kernels{dot<T, false>, add<T, false>, dot<T, true>, add<T, true>};

const Kernels* kernel_table() {
  static constexpr Kernels table{vector_kernels<float>, vector_kernels<double>, eliminate_with_dot,
                                 eliminate_with_sum, add_product};
  return &table;
}

}  // namespace tercet::lp::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::lp::dense {

HWY_EXPORT(kernel_table);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(kernel_table)(); }

}  // namespace tercet::lp::dense
#endif
