#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "lp/read/columns_section.hpp"
#include "lp/read/formats.hpp"
#include "lp/read/mps_bounds.hpp"

namespace tercet::lp::read {
namespace {

/// One number for each row name, from the RHS or the RANGES section.
struct RowNumbers {
  FirstSet set;
  std::vector<std::optional<double>> numbers;
};

/// The bounds of a row of type L, G or E.
Interval bounds_of(char type, double right_side, std::optional<double> range) {
  const double width = range ? std::abs(*range) : (type == 'E' ? 0 : infinity);
  const bool reaches_down = type == 'L' || (type == 'E' && range.value_or(0) < 0);
  if (width == infinity) {
    return reaches_down ? Interval{-infinity, right_side} : Interval{right_side, infinity};
  }
  return reaches_down ? Interval{right_side - width, right_side}
                      : Interval{right_side, right_side + width};
}

/// PuLP may state the sense only in a comment on the first line.
bool first_line_says_maximise(std::string_view text) {
  constexpr std::string_view remark = "*SENSE:MAX";
  return is_keyword(text.substr(0, remark.size()), remark);
}

class MpsReader {
 public:
  MpsReader(std::string_view text, Layout layout, const Readers& readers)
      : text_(text),
        records_{text.data(), text.data() + text.size(), layout},
        readers_(readers),
        maximise_(first_line_says_maximise(text)) {}

  Problem read() {
    for (Record record; records_.next(record);) {
      if (record.header) {
        open_section(record);
      } else {
        take_record(record);
      }
    }
    if (!ended_) {
      throw SyntaxError{&text_.back(),
                        "the file stops before its ENDATA line, so it may have been cut short"};
    }
    finish_rows();
    bounds_.finish();
    problem_.column_names = std::move(columns_).into_list();
    if (maximise_) problem_.set_sense(Sense::maximise);
    return std::move(problem_);
  }

 private:
  void open_section(const Record& record) {
    section_ = *record.header;
    header_ = record[0];
    if (ended_) return;
    ended_ = section_ == Section::end;
    if (section_ == Section::columns) return read_columns();
    if (section_ == Section::rows && has_columns_) refuse(header_, "{} must come before COLUMNS");
    if (record.size < 2) return;
    if (section_ == Section::name) problem_.name = record[1];
    if (section_ == Section::sense || section_ == Section::objective_name) take_setting(record[1]);
  }

  /// Some writers put quadratic terms in a second block after ENDATA; all else there is a remark.
  void take_record(const Record& record) {
    if (section_ == Section::not_linear) {
      refuse(record[0],
             fmt::format("{{}} is in a {} section; only linear programs are solved", header_));
    }
    if (ended_) return;
    if (section_ == Section::sense || section_ == Section::objective_name) {
      return take_setting(record[0]);
    }
    if (record.size == 1 || section_ == Section::name) {
      refuse(record[0], "{} is not a section of an MPS file");
    }
    if (section_ == Section::rows) return take_row(record);
    if (!has_columns_) refuse(record[0], fmt::format("{{}} is in {}, before COLUMNS", header_));
    if (section_ == Section::bounds) return bounds_.take(record);
    take_row_numbers(record, section_ == Section::ranges ? ranges_ : right_sides_);
  }

  void take_setting(std::string_view word) {
    if (section_ == Section::objective_name) {
      if (rows_.names.size() > 0) refuse(header_, "{} must come before ROWS");
      wanted_objective_ = word;
      return;
    }
    const auto maximum = names_maximum(word);
    if (!maximum) refuse(word, "expected MAX or MIN but found {}");
    maximise_ = *maximum;
  }

  void take_row(const Record& record) {
    const auto type = static_cast<char>(record[0].front() & ~0x20);
    if (record[0].size() != 1 || std::string_view("NLGE").find(type) == std::string_view::npos) {
      refuse(record[0], "{} is not a row type: expected N, L, G or E");
    }
    if (record.size > 2 && !record[2].starts_with('$')) {
      refuse(record[2], "unexpected {} after a row's type and name");
    }
    if (!rows_.names.add(record[1])) refuse(record[1], "a second row is called {}");
    require_within_limit(types_.size(), record[0].data());
    types_.push_back(type);
    if (type != 'N') return rows_.row.push_back(problem_.model.matrix.rows++);
    const bool is_objective = problem_.objective_name.empty() &&
                              (wanted_objective_.empty() || wanted_objective_ == record[1]);
    if (is_objective) problem_.objective_name = record[1];
    rows_.row.push_back(is_objective ? RowTable::objective : RowTable::ignored);
  }

  void read_columns() {
    if (std::exchange(has_columns_, true)) refuse(header_, "a second {} section");
    if (!wanted_objective_.empty() && problem_.objective_name.empty()) {
      refuse(wanted_objective_, "OBJNAME names {}, which is not an N row");
    }
    rows_.names.reserve(types_.size());
    records_.position = read_columns_section(text_, records_, rows_, readers_, problem_, columns_);
    right_sides_.numbers.resize(types_.size());
    ranges_.numbers.resize(types_.size());
    bounds_.begin();
  }

  /// [set] row number [row number]
  void take_row_numbers(const Record& record, RowNumbers& target) {
    if (record.size > 5) refuse(record[5], "unexpected {} after two pairs of row and value");
    const int first = record.size % 2;
    if (first == 1 && !target.set.admits(record[0], problem_)) return;
    for (int k = first; k < record.size; k += 2) {
      const Index name = rows_.names.find(record[k]);
      if (name == Names::absent) refuse_unknown_row(record[k]);
      if (target.numbers[name]) refuse(record[k], "row {} is given a second value");
      const bool is_offset = rows_.row[name] == RowTable::objective;
      const double number = (is_offset ? parse_coefficient : parse_bound)(record[k + 1]);
      target.numbers[name] = number;
      if (types_[name] == 'N') continue;
      const Interval bounds = bounds_at(name);
      require_attainable(bounds.lower, bounds.upper, record[k + 1]);
    }
  }

  [[nodiscard]] Interval bounds_at(Index name) const {
    return bounds_of(types_[name], right_sides_.numbers[name].value_or(0), ranges_.numbers[name]);
  }

  void finish_rows() {
    if (!has_columns_) refuse(header_, "there is no COLUMNS section before {}");
    Model& model = problem_.model;

    for (Index name = 0; name < rows_.names.size(); ++name) {
      if (rows_.row[name] == RowTable::objective) {
        model.offset = 0 - right_sides_.numbers[name].value_or(0);
      }
      if (types_[name] == 'N') continue;
      problem_.row_names.push_back(rows_.names[name]);
      model.row_lower.push_back(bounds_at(name).lower);
      model.row_upper.push_back(bounds_at(name).upper);
    }
  }

  std::string_view text_;
  Records records_;
  const Readers& readers_;
  bool maximise_;
  Problem problem_;
  Section section_ = Section::name;
  std::string_view header_;
  bool has_columns_ = false;
  bool ended_ = false;
  std::string_view wanted_objective_;
  RowTable rows_;
  Names columns_;
  std::vector<char> types_;
  RowNumbers right_sides_{FirstSet("RHS"), {}};
  RowNumbers ranges_{FirstSet("RANGES"), {}};
  BoundsSection bounds_{problem_, columns_};
};

}  // namespace

/// Fixed MPS is also valid free MPS unless a name holds a blank, and then the free reading fails.
/// If both fail, the one that got further knew the layout.
Problem read_mps(std::string_view text, const Readers& readers) {
  try {
    return MpsReader(text, Layout::free, readers).read();
  } catch (const SyntaxError& as_free) {
    try {
      return MpsReader(text, Layout::fixed, readers).read();
    } catch (const SyntaxError& as_fixed) {
      const bool on_later_line = as_fixed.place > as_free.place &&
                                 std::find(as_free.place, as_fixed.place, '\n') != as_fixed.place;
      throw on_later_line ? as_fixed : as_free;
    }
  }
}

}  // namespace tercet::lp::read
