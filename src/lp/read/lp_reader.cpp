#include <fmt/core.h>

#include <utility>

#include "lp/interval.hpp"
#include "lp/read/formats.hpp"
#include "lp/read/lp_tokens.hpp"
#include "lp/read/syntax.hpp"

namespace tercet::lp::read {
namespace {

using Kind = Token::Kind;

enum class Part : std::uint8_t { objective, constraints, bounds, integers, binaries, refused, end };

struct Heading {
  std::string_view first;
  std::string_view second;
  Part part;
};

constexpr Heading headings[] = {{"SUBJECT", "TO", Part::constraints},
                                {"SUCH", "THAT", Part::constraints},
                                {"ST", "", Part::constraints},
                                {"S.T.", "", Part::constraints},
                                {"ST.", "", Part::constraints},
                                {"BOUNDS", "", Part::bounds},
                                {"BOUND", "", Part::bounds},
                                {"GENERAL", "CONSTRAINTS", Part::refused},
                                {"LAZY", "CONSTRAINTS", Part::refused},
                                {"USER", "CUTS", Part::refused},
                                {"GENERAL", "", Part::integers},
                                {"GENERALS", "", Part::integers},
                                {"GEN", "", Part::integers},
                                {"INTEGER", "", Part::integers},
                                {"INTEGERS", "", Part::integers},
                                {"BINARY", "", Part::binaries},
                                {"BINARIES", "", Part::binaries},
                                {"BIN", "", Part::binaries},
                                {"SEMI", "", Part::refused},
                                {"SEMIS", "", Part::refused},
                                {"SOS", "", Part::refused},
                                {"END", "", Part::end}};

bool is_infinity(const Token& token) {
  return is_keyword(token.text, "INF") || is_keyword(token.text, "INFINITY");
}

/// Narrows `bounds` by "variable RELATION value", or by "value RELATION variable" if `mirrored`.
void apply_relation(Interval& bounds, const Token& relation, double value, bool mirrored) {
  if (relation.kind != (mirrored ? Kind::greater : Kind::less)) bounds.lower = value;
  if (relation.kind != (mirrored ? Kind::less : Kind::greater)) bounds.upper = value;
  require_attainable(bounds.lower, bounds.upper, relation.text);
}

class LpReader {
 public:
  LpReader(std::string_view text, const Deadline& deadline)
      : text_(text), tokens_(text), deadline_(deadline) {}

  Problem read() {
    const bool maximise = names_maximum(tokens_.take().text).value_or(false);
    read_objective();
    while (take_heading() != Part::end) {
      while (!at_part_end()) read_statement();
    }
    problem_.model.matrix = by_rows_transposed();
    name_rows();
    problem_.column_names = std::move(columns_).into_list();
    if (maximise) problem_.set_sense(Sense::maximise);
    return std::move(problem_);
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    if (tokens_.at(Kind::end)) {
      throw SyntaxError{text_.data() + text_.size() - 1,
                        "the file stops before its End line, so it may have been cut short"};
    }
    refuse(tokens_.current().text, fmt::format("expected {} but found {{}}", what));
  }

  /// A keyword opens a part only at the start of a line, and not where it is used as a name.
  [[nodiscard]] const Heading* heading() const {
    const Token& word = tokens_.current();
    const Token& next = tokens_.following();
    if (word.kind != Kind::name || !word.starts_line) return nullptr;
    for (const Heading& candidate : headings) {
      if (!is_keyword(word.text, candidate.first)) continue;
      if (!candidate.second.empty() && !is_keyword(next.text, candidate.second)) continue;
      if (candidate.part == Part::constraints && part_ != Part::objective) return nullptr;
      if (next.starts_line) return &candidate;
      const bool may_open_with_sign = candidate.part == Part::constraints ||
                                      (candidate.part == Part::bounds && part_ != Part::bounds) ||
                                      candidate.first == "SEMI";
      const bool used_as_name = next.kind == Kind::colon || next.is_relation() ||
                                is_keyword(next.text, "FREE") || candidate.part == Part::end ||
                                (next.kind == Kind::sign && !may_open_with_sign);
      return used_as_name ? nullptr : &candidate;
    }
    return nullptr;
  }

  [[nodiscard]] bool at_part_end() const { return tokens_.at(Kind::end) || heading() != nullptr; }

  Part take_heading() {
    const Heading* found = heading();
    if (found == nullptr) expected("a sign or a heading such as Subject To");
    part_ = found->part;
    if (part_ == Part::end) return require_nothing_after_end();
    heading_text_ = tokens_.take().text;
    if (!found->second.empty()) tokens_.take();
    if (found->first == "SEMI" && is_keyword(tokens_.following().text, "CONTINUOUS")) {
      tokens_.take();
      tokens_.take();
    }
    return part_;
  }

  /// Otherwise a variable called "end", alone on its line, would cut the model short unnoticed.
  Part require_nothing_after_end() const {
    if (tokens_.following().kind == Kind::end) return Part::end;
    refuse(tokens_.following().text, "{} follows the End line");
  }

  void read_statement() {
    if (part_ == Part::constraints) return read_constraint();
    if (part_ == Part::bounds) return read_bound();
    if (part_ == Part::refused) {
      refuse(heading_text_, "the {} section is not supported: only linear programs are solved");
    }
    const Index j = take_column();
    problem_.integer_columns.push_back(j);
    if (part_ == Part::binaries) set_bounds(j, column_bounds(problem_.model, j) & Interval{0, 1});
  }

  std::string_view take_label() {
    if (tokens_.following().kind != Kind::colon || at_part_end()) return {};
    const std::string_view label = tokens_.take().text;
    tokens_.take();
    return label;
  }

  Index take_column() {
    if (!tokens_.at(Kind::name)) expected("a variable");
    Model& model = problem_.model;
    const Index j = columns_.intern(tokens_.take().text);
    if (std::cmp_equal(j, model.cost.size())) {
      model.cost.push_back(0);
      model.column_lower.push_back(0);
      model.column_upper.push_back(infinity);
      place_.push_back(-1);
    }
    return j;
  }

  double take_signs() {
    double sign = 1;
    while (tokens_.at(Kind::sign)) sign = tokens_.take().text.front() == '-' ? -sign : sign;
    return sign;
  }

  double take_number() {
    const std::string_view token = tokens_.take().text;
    double value = 0;
    const bool has_room = token.data() - text_.data() >= 8;
    return has_room && parse_short_decimal(token, value) ? value : parse_coefficient(token);
  }

  double take_bound() {
    const double sign = take_signs();
    if (!tokens_.at(Kind::number) && !is_infinity(tokens_.current())) expected("a number");
    return sign * parse_bound(tokens_.take().text);
  }

  Token take_relation() {
    if (!tokens_.current().is_relation()) expected("a sign, <=, >= or =");
    return tokens_.take();
  }

  /// Whether the current token is a number that stands alone before a relation.
  [[nodiscard]] bool at_leading_bound() const {
    return tokens_.following().is_relation() &&
           (tokens_.at(Kind::number) || is_infinity(tokens_.current()));
  }

  /// Reads a sum whose first sign has been taken, hands its terms to `add`, returns its constant.
  template <class Add>
  double read_sum(double sign, Add add) {
    for (double constant = 0;; sign = take_signs()) {
      const bool has_number = tokens_.at(Kind::number);
      const double factor = has_number ? sign * take_number() : sign;
      if (has_number && tokens_.at(Kind::times)) tokens_.take();
      if (has_number && (!tokens_.at(Kind::name) || heading() != nullptr)) {
        constant += factor;
      } else {
        add(take_column(), factor);
      }
      if (tokens_.at(Kind::times))
        refuse(tokens_.current().text, "{} makes a product, which is not linear");
      if (!tokens_.at(Kind::sign)) return constant;
    }
  }

  void read_objective() {
    problem_.objective_name = take_label();
    if (at_part_end()) return;
    Model& model = problem_.model;
    model.offset = read_sum(take_signs(), [&](Index j, double term) { model.cost[j] += term; });
  }

  void add_term(Index j, double term) {
    if (place_[j] >= by_rows_.start.back()) {
      by_rows_.value[place_[j]] += term;
    } else {
      place_[j] = static_cast<Index>(by_rows_.index.size());
      by_rows_.push(j, term);
    }
  }

  void end_row() {
    Index kept = by_rows_.start.back();
    for (auto k = static_cast<std::size_t>(kept); k < by_rows_.index.size(); ++k) {
      place_[by_rows_.index[k]] = -1;
      if (by_rows_.value[k] == 0) continue;
      by_rows_.index[kept] = by_rows_.index[k];
      by_rows_.value[kept++] = by_rows_.value[k];
    }
    by_rows_.index.resize(kept);
    by_rows_.value.resize(kept);
    by_rows_.end_column();
  }

  /// [label:] [number relation] sum [relation number], with at least one relation.
  void read_constraint() {
    if (labels_.size() % 256 == 0 && deadline_.passed()) throw stopped_reading();
    labels_.push_back(take_label());
    Interval bounds;
    double sign = take_signs();
    const bool has_left = at_leading_bound();
    if (has_left) {
      const double value = sign * take_bound();
      apply_relation(bounds, take_relation(), value, true);
      sign = take_signs();
    }
    const bool is_empty = !has_left && tokens_.current().is_relation();
    const double constant =
        is_empty ? 0 : read_sum(sign, [&](Index j, double term) { add_term(j, term); });
    if (!has_left || tokens_.current().is_relation()) take_right_side(bounds);
    require_within_limit(std::max(by_rows_.index.size(), labels_.size()),
                         tokens_.current().text.data());
    end_row();
    problem_.model.row_lower.push_back(bounds.lower - constant);
    problem_.model.row_upper.push_back(bounds.upper - constant);
  }

  void take_right_side(Interval& bounds) {
    const Token relation = take_relation();
    const Interval left = bounds;
    apply_relation(bounds, relation, take_bound(), false);
    if ((left.has_lower() && relation.kind != Kind::less) ||
        (left.has_upper() && relation.kind != Kind::greater)) {
      refuse(relation.text, "{} must point the same way as the relation before it");
    }
    if (!tokens_.current().starts_line && tokens_.following().kind != Kind::colon) {
      refuse(tokens_.current().text, "{} follows the right-hand side, which must be one number");
    }
  }

  /// name free, or [number relation] name [relation number].
  void read_bound() {
    std::optional<std::pair<double, Token>> left;
    if (!tokens_.at(Kind::name) || at_leading_bound()) {
      const double value = take_bound();
      left.emplace(value, take_relation());
    }
    const Index j = take_column();
    Interval bounds = column_bounds(problem_.model, j);
    if (left) apply_relation(bounds, left->second, left->first, true);
    if (!left && is_keyword(tokens_.current().text, "FREE")) {
      tokens_.take();
      bounds = {};
    } else if (!left || tokens_.current().is_relation()) {
      const Token relation = take_relation();
      apply_relation(bounds, relation, take_bound(), false);
    }
    set_bounds(j, bounds);
  }

  void set_bounds(Index j, Interval bounds) {
    problem_.model.column_lower[j] = bounds.lower;
    problem_.model.column_upper[j] = bounds.upper;
  }

  SparseMatrix by_rows_transposed() {
    by_rows_.rows = columns_.size();
    return by_rows_.transposed();
  }

  /// A row without a label is called R and its number, unless another has that label.
  void name_rows() {
    Names stated;
    stated.reserve(labels_.size());
    for (const std::string_view label : labels_) {
      if (!label.empty() && !stated.add(label)) refuse(label, "a second row is called {}");
    }

    for (const std::string_view label : labels_) {
      std::string name(label);
      if (label.empty()) name = fmt::format("R{}", problem_.row_names.size() + 1);
      while (label.empty() && stated.find(name) != Names::absent) name += '_';
      problem_.row_names.push_back(name);
    }
  }

  std::string_view text_;
  Tokens tokens_;
  const Deadline& deadline_;
  Problem problem_;
  Names columns_;
  Part part_ = Part::objective;
  std::string_view heading_text_;
  SparseMatrix by_rows_;
  std::vector<Index> place_;  ///< Where each column's term lies in the open row, if it has one.
  std::vector<std::string_view> labels_;
};

}  // namespace

Problem read_lp(std::string_view text, const Deadline& deadline) {
  return LpReader(text, deadline).read();
}

}  // namespace tercet::lp::read
