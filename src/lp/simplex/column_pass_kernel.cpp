#include "lp/simplex/column_pass.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lp/simplex/column_pass_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

#include "lp/simplex/merit-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::lp::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Updates one vector of rows. Each row's record is read whole and the records are transposed,
/// which is quicker than four gathers.
template <class Tag>
HWY_INLINE void update_lanes(Tag d, const Index* index, const double* alphas,
                             const double* products, const DualUpdate& update,
                             BasicVariable* HWY_RESTRICT rows, float* HWY_RESTRICT merits) {
  constexpr std::size_t lanes = hn::MaxLanes(d);
  std::size_t row[lanes];
  BasicVariable records[lanes];
  for (std::size_t lane = 0; lane < lanes; ++lane) records[lane] = rows[row[lane] = index[lane]];
  hn::Vec<Tag> value, lower, upper, weight;
  hn::LoadInterleaved4(d, reinterpret_cast<const double*>(records), value, lower, upper, weight);

  const auto alpha = hn::LoadU(d, alphas);
  const auto change = hn::MulAdd(hn::Set(d, update.quadratic), alpha,
                                 hn::Mul(hn::Set(d, update.linear), hn::LoadU(d, products)));
  value = hn::NegMulAdd(hn::Set(d, update.step), alpha, value);
  weight = hn::Max(hn::MulAdd(alpha, change, weight), hn::Set(d, least_edge_weight));
  const auto violation = hn::Max(hn::Sub(lower, value), hn::Sub(value, upper));

  double values[lanes];
  double weights[lanes];
  float merit[lanes];
  hn::StoreU(value, d, values);
  hn::StoreU(weight, d, weights);
  store_merits(d, hn::Gt(violation, hn::Set(d, update.tolerance)), violation, weight, merit);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    rows[row[lane]].value = values[lane];
    rows[row[lane]].weight = weights[lane];
    merits[row[lane]] = merit[lane];
  }
}

void update_column_rows(BasicVariable* rows, SparseView column, const double* products,
                        DualUpdate update, float* merits) {
  const hn::CappedTag<double, 4> wide;
  const auto update_from = [&](auto d, std::size_t k) HWY_ATTR {
    update_lanes(d, &column.index[k], &column.value[k], products + k, update, rows, merits);
  };
  std::size_t k = 0;
  for (; k + hn::Lanes(wide) <= column.index.size(); k += hn::Lanes(wide)) update_from(wide, k);
  for (; k < column.index.size(); ++k) update_from(hn::CappedTag<double, 1>(), k);
}

}  // namespace tercet::lp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::lp {

HWY_EXPORT(update_column_rows);

void update_basic_variables(State& state, SparseView column, std::span<const double> products,
                            const DualUpdate& update, Ranking& ranking) {
  HWY_DYNAMIC_DISPATCH(update_column_rows)
  (state.row.data(), column, products.data(), update, ranking.merits());
  ranking.refresh(column.index);
}

}  // namespace tercet::lp
#endif
