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

static_assert(tile_columns == 4);

/// The inner products with y of the four columns that entries(c, i) yields, a vector at a time.
/// After each step it calls also(i).
template <class T, class Entries, class Also>
HWY_INLINE ForTile<T> tile_products(const T* y, std::size_t n, Entries entries, Also also) {
  const Wide<T> d;
  auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0;
  for (std::size_t i = 0; i < n; i += hn::Lanes(d)) {
    const auto weights = hn::LoadU(d, y + i);
    s0 = hn::MulAdd(entries(0, i), weights, s0);
    s1 = hn::MulAdd(entries(1, i), weights, s1);
    s2 = hn::MulAdd(entries(2, i), weights, s2);
    s3 = hn::MulAdd(entries(3, i), weights, s3);
    also(i);
  }
  const auto total = [&](auto sum) HWY_ATTR { return hn::GetLane(hn::SumOfLanes(d, sum)); };
  return {total(s0), total(s1), total(s2), total(s3)};
}

/// Adds the combination of those four columns to the vector of `sum` at i.
template <class T, class Entries>
HWY_INLINE void add_combination(ForTile<T> factors, Entries entries, T* sum, std::size_t i) {
  const Wide<T> d;
  auto total = hn::LoadU(d, sum + i);
#pragma GCC unroll 4
  for (std::size_t c = 0; c < tile_columns; ++c)
    total = hn::MulAdd(hn::Set(d, factors[c]), entries(c, i), total);
  hn::StoreU(total, d, sum + i);
}

HWY_INLINE auto reading(ForTile<const float*> columns) {
  return [=](std::size_t c, std::size_t i)
             HWY_ATTR { return hn::LoadU(Wide<float>(), columns[c] + i); };
}

/// Yields the old entries.
HWY_INLINE auto eliminating(ForTile<double> factors, const double* eta, double* tile,
                            std::size_t n) {
  return [=](std::size_t c, std::size_t i) HWY_ATTR {
    const Wide<double> d;
    double* const entries = tile + c * n + i;
    const auto old = hn::LoadU(d, entries);
    hn::StoreU(hn::NegMulAdd(hn::Set(d, factors[c]), hn::LoadU(d, eta + i), old), d, entries);
    return old;
  };
}

ForTile<float> price_tile(ForTile<const float*> columns, const float* y,
                          const WeightedColumns* earlier, float* sum, std::size_t n) {
  if (earlier == nullptr) return tile_products(y, n, reading(columns), [](std::size_t) {});
  return tile_products(y, n, reading(columns), [added = *earlier, sum](std::size_t i) HWY_ATTR {
    add_combination(added.weights, reading(added.columns), sum, i);
  });
}

ForTile<double> eliminate_with_dot(ForTile<double> factors, const double* eta, double* tile,
                                   const double* edge, std::size_t n) {
  return tile_products(edge, n, eliminating(factors, eta, tile, n), [](std::size_t) {});
}

void eliminate_with_sum(ForTile<double> factors, const double* eta, double* tile, double* sum,
                        std::size_t n) {
  const auto entries = eliminating(factors, eta, tile, n);
  for (std::size_t i = 0; i < n; i += hn::Lanes(Wide<double>()))
    add_combination(factors, entries, sum, i);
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
  static constexpr Kernels table{vector_kernels<float>, vector_kernels<double>, price_tile,
                                 eliminate_with_dot,    eliminate_with_sum,     add_product};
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
