#include "lp/read/mps_bounds.hpp"

#include <fmt/core.h>

#include "lp/read/syntax.hpp"

namespace tercet::lp::read {
namespace {

/// What a bound type does to one side of a column.
enum class Effect : std::uint8_t { none, number, open, binary };

struct BoundType {
  std::string_view code;
  Effect lower;
  Effect upper;
  bool integer;

  [[nodiscard]] bool has_number() const {
    return lower == Effect::number || upper == Effect::number;
  }
};

const BoundType& bound_type(std::string_view code) {
  using enum Effect;
  static constexpr BoundType types[] = {
      {"UP", none, number, false},  {"LO", number, none, false}, {"FX", number, number, false},
      {"FR", open, open, false},    {"MI", open, none, false},   {"PL", none, open, false},
      {"BV", binary, binary, true}, {"UI", none, number, true},  {"LI", number, none, true}};
  for (const BoundType& type : types) {
    if (is_keyword(code, type.code)) return type;
  }
  if (is_keyword(code, "SC") || is_keyword(code, "SI")) {
    refuse(code, "the bound type {} is not supported: semi-continuous variables are not linear");
  }
  refuse(code, "{} is not a bound type");
}

void apply_effect(Effect effect, double& bound, double number, double open, double binary) {
  if (effect == Effect::number) bound = number;
  if (effect == Effect::open) bound = open;
  if (effect == Effect::binary) bound = binary;
}

}  // namespace

bool FirstSet::admits(std::string_view set, Problem& problem) {
  if (first_.empty()) first_ = set;
  if (set == first_) return true;
  if (!std::exchange(noted_, true)) {
    problem.notes.push_back(fmt::format("{} holds several sets; only the first, {}, is used",
                                        section_, excerpt(first_)));
  }
  return false;
}

void BoundsSection::begin() {
  const Index columns = problem_.model.columns();
  stated_.resize(columns);
  problem_.model.column_lower.assign(columns, 0);
  problem_.model.column_upper.assign(columns, infinity);
}

/// Bounds mostly come in the columns' order, which saves a cache miss in the hash table.
Index BoundsSection::column_named(std::string_view name) {
  const Names::Key key = Names::key(name);
  const Index next = last_column_ + 1;
  last_column_ =
      next < columns_.size() && columns_.matches(next, name, key) ? next : columns_.find(name, key);
  if (last_column_ == Names::absent) refuse(name, "column {} does not appear in COLUMNS");
  return last_column_;
}

void BoundsSection::take(const Record& record) {
  const BoundType& type = bound_type(record[0]);
  if (record.size > 4) refuse(record[4], "unexpected {} after a bound");
  if (record.size == 2 && type.has_number()) refuse(record[1], "the bound on {} has no value");
  const bool has_set = record.size == 4 || (record.size == 3 && !type.has_number() &&
                                            columns_.find(record[2]) != Names::absent);
  if (has_set && !set_.admits(record[1], problem_)) return;
  const int at = has_set ? 2 : 1;
  const Index j = column_named(record[at]);
  const double number = type.has_number() ? parse_bound(record[at + 1]) : 0;
  Model& model = problem_.model;
  apply_effect(type.lower, model.column_lower[j], number, -infinity, 0);
  apply_effect(type.upper, model.column_upper[j], number, infinity, 1);
  require_attainable(model.column_lower[j], model.column_upper[j], record[record.size - 1]);
  stated_[j] = {true, stated_[j].lower || type.lower != Effect::none};
  if (!stated_[j].lower && number < 0) negative_uppers_.emplace_back(j, record[at]);
  if (type.integer) problem_.integer_columns.push_back(j);
}

void BoundsSection::finish() {
  for (const auto& [j, name] : negative_uppers_) {
    if (stated_[j].lower || problem_.model.column_upper[j] >= 0) continue;
    refuse(name,
           "column {} has a negative upper bound and no lower bound, which some solvers take as 0 "
           "and others as -infinity; add an MI or LO bound");
  }
  for (const Index j : problem_.integer_columns) {
    if (!stated_[j].any) problem_.model.column_upper[j] = 1;
  }
}

}  // namespace tercet::lp::read
