#include "lp/simplex/sifting.hpp"

#include <algorithm>
#include <cmath>

namespace tercet::lp {

std::vector<Index> least_of(std::span<const double> keys, Index count) {
  // A sample gives a bound that about twice as many keys as wanted are under.
  constexpr std::size_t stride = 31;
  std::vector<double> sample;
  for (std::size_t k = 0; k < keys.size(); k += stride) sample.push_back(keys[k]);
  const std::size_t rank = 3 * static_cast<std::size_t>(count) / (2 * stride) + 16;
  double bound = std::numeric_limits<double>::max();
  if (rank < sample.size()) {
    std::ranges::nth_element(sample, sample.begin() + rank);
    bound = std::min(bound, sample[rank]);
  }
  std::vector<Index> chosen(keys.size() + 1);
  std::size_t size = 0;
  for (Index j = 0; j < std::ssize(keys); ++j) {
    chosen[size] = j;
    size += static_cast<std::size_t>(keys[j] <= bound);
  }
  chosen.resize(size);
  if (std::ssize(chosen) <= count) return chosen;

  // Ties are spread over the whole model, since neighbouring columns tend to be alike.
  const auto order = [&](Index j) {
    return std::pair(keys[j], static_cast<std::uint32_t>(j) * 0x9e3779b1U);
  };
  std::vector<std::pair<double, std::uint32_t>> orders(size);
  std::ranges::transform(chosen, orders.begin(), order);
  std::ranges::nth_element(orders, orders.begin() + count);
  std::erase_if(chosen, [&](Index j) { return order(j) >= orders[count]; });
  return chosen;
}

Sifting::Sifting(const SparseMatrix& matrix, State& state, RevisedBackend& backend,
                 Communicator& ranks, int threads)
    : matrix_(matrix),
      state_(state),
      backend_(backend),
      ranks_(ranks),
      threads_(threads),
      size_(3.0 * state.rows() + 500),
      keys_(state.original.size()) {}

void Sifting::price_all(std::span<const double> prices, std::vector<double>& products) {
  const Positions mine = Positions{0, state_.structurals()}.share(ranks_.rank(), ranks_.size());
  products.assign(state_.structurals(), 0);
#pragma omp parallel for num_threads(threads_) schedule(static) if (threads_ > 1)
  for (Index j = mine.first; j < mine.last; ++j) products[j] = matrix_.column(j).dot(prices);
  ranks_.allreduce(products, Reduction::sum);  // exact: all terms but one are zero
  work_ += 2 * std::int64_t{matrix_.entries()} + 30 * std::int64_t{state_.structurals()};
}

void Sifting::choose(Edges edges) {
  price_all(backend_.duals(state_), products_);
  for (Index j = 0; j < state_.structurals(); ++j) {
    const double reduced = state_.working.cost[j] - products_[j];
    const double direction = state_.direction_of(j);
    keys_[j] = direction == 0 ? -std::abs(reduced) : direction * reduced;
    if (state_.is_fixed(j)) keys_[j] = infinity;
  }
  std::fill(keys_.begin() + state_.structurals(), keys_.end(), -infinity);
  for (const Index j : pinned_) keys_[j] = -infinity;
  for (const Index j : state_.basic) keys_[j] = infinity;
  const auto always = std::ranges::count(keys_, -infinity);

  size_ = std::min<double>(size_ * 1.03, state_.structurals());
  state_.nonbasic = least_of(keys_, static_cast<Index>(size_ + always));
  state_.index_nonbasic();
  backend_.begin(state_, edges);
  // Choosing should take a small part of the time, at a rough cost for an iteration.
  const double share = size_ / state_.structurals();
  const double iteration = share * matrix_.entries() + 20 * state_.rows() + 2000;
  period_ =
      static_cast<std::int64_t>(30 * (matrix_.entries() + 10.0 * state_.structurals()) / iteration);
}

bool Sifting::admit_blockers(std::span<const double> certificate) {
  std::vector<double> rates;
  price_all(backend_.duals(certificate), rates);
  std::ranges::fill(keys_, infinity);
  for (Index j = 0; j < state_.structurals(); ++j) {
    if (std::abs(rates[j]) < 1e-10 || rates[j] * state_.direction_of(j) < 0 || state_.is_fixed(j))
      continue;
    keys_[j] = (state_.working.cost[j] - products_[j]) / rates[j];
  }
  for (const Index j : state_.basic) keys_[j] = infinity;
  for (const Index j : state_.nonbasic) keys_[j] = infinity;
  const std::vector<Index> blockers = least_of(keys_, 20 + static_cast<Index>(pinned_.size()) / 2);
  pinned_.insert(pinned_.end(), blockers.begin(), blockers.end());
  size_ *= 1.2;
  return !blockers.empty();
}

}  // namespace tercet::lp
