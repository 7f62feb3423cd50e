#include "lp/files/basis_file.hpp"

#include "core/input.hpp"
#include "lp/read/mps_records.hpp"
#include "lp/read/syntax.hpp"

namespace tercet::lp {
namespace {

using read::is_keyword;

class BasisReader {
 public:
  BasisReader(const Names& columns, const Names& rows, std::string_view text, read::Layout layout)
      : basis{std::vector(columns.size(), BasisStatus::at_lower),
              std::vector(rows.size(), BasisStatus::basic)},
        columns_(columns),
        rows_(rows) {
    try {
      take_all(text, layout);
    } catch (const read::SyntaxError& fault) {
      error = fault;
    }
  }

  Basis basis;
  int known_names = 0;
  int unknown_names = 0;
  std::optional<read::SyntaxError> error;

 private:
  void take_all(std::string_view text, read::Layout layout) {
    read::Records records{text.data(), text.data() + text.size(), layout};
    for (read::Record record; records.next(record);) {
      if (record.header == read::Section::end) return;
      if (record.header != read::Section::name) take(record);
    }
    throw read::SyntaxError{text.data() + text.size() - (text.empty() ? 0 : 1),
                            "the file stops before its ENDATA line, so it may have been cut short"};
  }

  /// Clp adds the column's value after the names; it is not needed.
  void take(const read::Record& record) {
    using enum BasisStatus;
    const std::string_view code = record[0];
    const bool swaps = is_keyword(code, "XU") || is_keyword(code, "XL");
    const bool is_basic = swaps || is_keyword(code, "BS");
    if (!is_basic && !is_keyword(code, "UL") && !is_keyword(code, "LL")) {
      read::refuse(code, "{} is not a record of an MPS basis: expected XU, XL, UL or LL");
    }
    if (record.size < (swaps ? 3 : 2)) read::refuse(code, "a name is missing after {}");
    const BasisStatus side = is_keyword(code, "XU") || is_keyword(code, "UL") ? at_upper : at_lower;
    set(basis.columns, columns_.find(record[1]), is_basic ? basic : side);
    if (swaps) set(basis.rows, rows_.find(record[2]), side);
  }

  void set(std::vector<BasisStatus>& statuses, Index k, BasisStatus status) {
    ++(k == Names::absent ? unknown_names : known_names);
    if (k != Names::absent) statuses[k] = status;
  }

  const Names& columns_;
  const Names& rows_;
};

}  // namespace

void write_basis(const Problem& problem, const Basis& basis, OutputFile& file) {
  file.write(fmt::format("NAME          {}\n", problem.name));
  const auto rows = static_cast<Index>(basis.rows.size());
  Index i = 0;
  for (Index j = 0; j < std::ssize(basis.columns); ++j) {
    const std::string_view name = problem.column_names[j];
    if (basis.columns[j] == BasisStatus::at_upper) file.write(fmt::format(" UL {}\n", name));
    if (basis.columns[j] != BasisStatus::basic) continue;
    while (i < rows && basis.rows[i] == BasisStatus::basic) ++i;
    if (i == rows) continue;
    const std::string padding(8 - std::min<std::size_t>(8, name.size()), ' ');
    file.write(fmt::format(" {} {}{}  {}\n", basis.rows[i] == BasisStatus::at_upper ? "XU" : "XL",
                           name, padding, problem.row_names[i]));
    ++i;
  }
  file.write("ENDATA\n");
}

Basis read_basis(const std::string& path, Problem& problem) {
  const FileText file(path);
  const Names columns(problem.column_names);
  const Names rows(problem.row_names);
  BasisReader as_free(columns, rows, file.text(), read::Layout::free);
  BasisReader as_fixed(columns, rows, as_free.unknown_names > 0 ? file.text() : "",
                       read::Layout::fixed);
  BasisReader& best =
      !as_fixed.error && as_fixed.unknown_names < as_free.unknown_names ? as_fixed : as_free;
  if (best.error) throw described(*best.error, file.text(), file.name());
  if (best.unknown_names > 0) {
    if (best.known_names == 0)
      throw InputError("{}: none of its names is in the model", file.name());
    problem.notes.push_back(
        fmt::format("{} of the names in {} are not in the model", best.unknown_names, file.name()));
  }
  return std::move(best.basis);
}

}  // namespace tercet::lp
