#include "lp/simplex/pricing_columns.hpp"

#include <algorithm>

namespace tercet::lp {
namespace {

// Below this many entries for each thread, waking it and fetching its results cost more than it
// saves.
constexpr std::int64_t entries_for_a_thread = 20'000;
constexpr std::int64_t row_cycles = 22;

// The passes over a listed row take this many times longer, for each entry, than those in vectors.
constexpr std::int64_t listing_penalty = 6;

// Rows are read this many entries at a time, which makes the loop's end easier to predict. The room
// after each row holds zeros.
constexpr Index batch = 4;

}  // namespace

void PricingColumns::load(const State& state, Positions owned, Index first_variable) {
  owned_ = owned;
  first_variable_ = first_variable;
  by_row_.resize(matrix_.rows);
  std::int64_t entries = 0;
  for (Index position = owned.first; position < owned.last; ++position) {
    const Index j = state.nonbasic[position];
    if (j >= first_variable) entries += matrix_.column(j).size();
  }
  const auto parts =
      static_cast<int>(std::clamp<std::int64_t>(entries / entries_for_a_thread, 1, threads_));
  blocks_.resize(parts);
  for (int part = 0; part < parts; ++part) {
    blocks_[part].positions = owned.share(part, parts);
    load_block(state, blocks_[part]);
  }
  work_ += 8 * entries + 10 * (matrix_.rows + 3 * std::int64_t{owned.size()});
}

void PricingColumns::load_block(const State& state, Block& block) {
  const auto for_each_entry = [&](const auto& visit) {
    for (Index position = block.positions.first; position < block.positions.last; ++position) {
      if (!holds(state, state.nonbasic[position])) continue;
      const SparseView column = matrix_.column(state.nonbasic[position]);
      for (Index k = 0; k < column.size(); ++k) {
        visit(column.index[k], Entry{position - block.positions.first, column.value[k]});
      }
    }
  };
  std::vector<Index> room(matrix_.rows);
  for_each_entry([&](Index row, Entry) { ++room[row]; });
  std::size_t total = 0;
  for (Index& length : room) total += length += length / 16 + batch + 1;
  block.rows.reset(matrix_.rows, total + total / 8);
  Index offset = 0;  // varied, so that adding the zeros does not queue on one sum
  for (Entry& entry : block.rows.pool()) {
    entry = {offset, 0};
    offset = offset + 1 < block.positions.size() ? offset + 1 : 0;
  }
  for (Index row = 0; row < matrix_.rows; ++row) block.rows.allot(row, room[row]);
  for_each_entry([&](Index row, Entry entry) { block.rows.push(row, entry); });
}

void PricingColumns::exchange(const State& state, Index row, Index position) {
  for (Block& block : blocks_) {
    if (!block.positions.contains(position)) continue;
    const Index offset = position - block.positions.first;
    const Index entering = state.nonbasic[position];
    const SparseView entries_held =
        holds(state, entering) ? matrix_.column(entering) : SparseView{};
    for (const Index i : entries_held.index) {
      const std::span<Entry> entries = block.rows[i];
      const auto is_entering = [=](const Entry& entry) { return entry.offset == offset; };
      // From the back, where recent arrivals are: they are the likeliest to enter again.
      block.rows.remove(i, *std::find_if(entries.rbegin(), entries.rend(), is_entering));
      entries.back().value = 0;
      work_ += row_cycles + std::ssize(entries) / 3;
    }
    if (!holds(state, state.basic[row])) return;
    const SparseView leaving = matrix_.column(state.basic[row]);
    for (Index k = 0; k < leaving.size(); ++k) {
      block.rows.reserve(leaving.index[k], batch);
      block.rows.push(leaving.index[k], {offset, leaving.value[k]});
    }
  }
}

std::int64_t PricingColumns::entries_in(SparseView factors) const {
  std::int64_t entries = 0;
  for (const Block& block : blocks_) {
    for (const Index i : factors.index) entries += block.rows.length(i);
  }
  return entries;
}

void PricingColumns::multiply_all(SparseView factors, std::int64_t entries,
                                  std::span<double> result) {
  const auto multiply_block = [&](const Block& block) {
    double* const sums = result.data() + block.positions.first;
    std::fill_n(sums, block.positions.size(), 0.0);
    for (Index k = 0; k < factors.size(); ++k) {
      const double factor = factors.value[k];
      const std::span<const Entry> row = block.rows[factors.index[k]];
      for (const Entry* entry = row.data(); entry < row.data() + row.size(); entry += batch) {
        std::size_t offsets[batch];
        for (int n = 0; n < batch; ++n) offsets[n] = entry[n].offset;
        for (int n = 0; n < batch; ++n) sums[offsets[n]] += factor * entry[n].value;
      }
    }
  };
  const auto parts = static_cast<int>(blocks_.size());
  if (parts > 1 && entries >= parts * entries_for_a_thread / 2) {
#pragma omp parallel for num_threads(parts) schedule(static)
    for (int part = 0; part < parts; ++part) multiply_block(blocks_[part]);
  } else {
    std::ranges::for_each(blocks_, multiply_block);
  }
  work_ += entries * 3 / 2 + row_cycles * factors.size() + owned_.size() / 3;
}

void PricingColumns::multiply_listing(SparseView factors, PivotRow& row) const {
  constexpr double trace = 1e-100;  // keeps a sum that cancels from being listed again
  double* const sums = row.value.data();
  Index* const index = row.index.data();
  if (row.listed) {
    for (const Index position : row.nonzeros()) sums[position] = 0;
  } else {
    std::fill(sums + owned_.first, sums + owned_.last, 0.0);
  }
  std::size_t count = 0;
  for (const Block& block : blocks_) {
    for (Index k = 0; k < factors.size(); ++k) {
      const double factor = factors.value[k];
      for (const Entry& entry : block.rows[factors.index[k]]) {
        const Index position = block.positions.first + entry.offset;
        if (sums[position] == 0) index[count++] = position;
        sums[position] = (sums[position] + factor * entry.value) + trace;
      }
    }
  }
  row.count = static_cast<Index>(count);
}

void PricingColumns::multiply(SparseView factors, PivotRow& row) {
  const std::int64_t entries = entries_in(factors);
  const bool listed = listing_penalty * entries < owned_.size();
  if (listed) {
    multiply_listing(factors, row);
    work_ += 5 * entries + row_cycles * factors.size();
  } else {
    multiply_all(factors, entries, row.value);
  }
  row.listed = listed;
}

void PricingColumns::multiply_on(const State& state, const PivotRow& row, SparseView factors,
                                 std::span<double> products) {
  if (!row.listed) return multiply(factors, products);
  factors.add_to(by_row_, 1);
  for (const Index position : row.nonzeros()) {
    const SparseView column = matrix_.column(state.nonbasic[position]);
    products[position] = column.dot(by_row_);
    work_ += row_cycles + 2 * std::int64_t{column.size()};
  }
  for (const Index i : factors.index) by_row_[i] = 0;
  work_ += 3 * std::int64_t{factors.size()};
}

}  // namespace tercet::lp
