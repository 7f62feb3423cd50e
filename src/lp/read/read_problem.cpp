#include "lp/read/read_problem.hpp"

#include <filesystem>

#include "core/input.hpp"
#include "core/stage_timer.hpp"
#include "lp/read/formats.hpp"
#include "lp/read/syntax.hpp"
#include "parallel/agreement.hpp"

namespace tercet::lp {
namespace {

using read::refuse;
using read::SyntaxError;

/// The first word outside the comments of either format.
std::string_view opening_word(std::string_view text) {
  while (!text.empty()) {
    if (text.front() == '*' || text.front() == '\\') {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else if (read::is_blank(text.front())) {
      text.remove_prefix(1);
    } else {
      break;
    }
  }
  const std::string_view start = text.substr(0, 80);
  return {start.begin(), std::ranges::find_if(start, [](char c) {
            return read::is_blank(c) || std::string_view("\\+-:").find(c) != std::string_view::npos;
          })};
}

bool opens_mps(std::string_view word) {
  return std::ranges::any_of(
      std::array{"NAME", "ROWS", "OBJSENSE", "OBJSENS", "OBJNAME"},
      [&](std::string_view header) { return read::is_keyword(word, header); });
}

Problem parse_either_format(std::string_view text, const std::string& name,
                            const Readers& readers) {
  const std::string_view word = opening_word(text);
  if (text.find('\n') == std::string_view::npos && text.find('\r') < text.size() - 1) {
    throw SyntaxError{text.data(),
                      "lines end in a bare carriage return; save them with LF or CRLF"};
  }
  if (word.data() == text.data() + text.size())
    throw SyntaxError{text.data(), "there is no model in the file"};
  if (opens_mps(word)) return read::read_mps(text, readers);
  if (!read::names_maximum(word)) {
    refuse(word, "a model starts with NAME or ROWS (MPS), or Minimize or Maximize (LP), not {}");
  }
  Problem problem;
  agreed(readers.ranks, [&] {
    try {
      problem = read::read_lp(text, readers.deadline);
    } catch (const SyntaxError& error) {
      throw described(error, text, name);
    }
  });
  return problem;
}

}  // namespace

Problem parse_problem(std::string_view text, const std::string& name, const Readers& readers) {
  try {
    Problem problem = parse_either_format(text, name, readers);
    std::vector<Index>& integers = problem.integer_columns;
    if (!std::ranges::is_sorted(integers)) std::ranges::sort(integers);
    integers.erase(std::unique(integers.begin(), integers.end()), integers.end());
    return problem;
  } catch (const SyntaxError& error) {
    throw AgreedError(described(error, text, name));
  }
}

Problem read_problem(const std::string& path, const Readers& readers) {
  const StageTimer timer("read");
  Communicator& ranks = readers.ranks;
  std::error_code ignored;
  const bool only_root_can_read =
      ranks.size() > 1 &&
      ranks.broadcast_value(path == "-" || !std::filesystem::is_regular_file(path, ignored));
  std::optional<FileText> file;
  agreed(ranks, [&] {
    if (ranks.is_root() || !only_root_can_read) file.emplace(path, readers.deadline);
  });
  if (only_root_can_read) {
    std::string text(file ? file->text() : "");
    ranks.broadcast_resizing(text);
    return parse_problem(text, file ? file->name() : path, readers);
  }
  if (ranks.any(file->text().size() != ranks.broadcast_value(file->text().size()))) {
    throw AgreedError(InputError("{}: the ranks see different files under this name", path));
  }
  return parse_problem(file->text(), file->name(), readers);
}

}  // namespace tercet::lp
