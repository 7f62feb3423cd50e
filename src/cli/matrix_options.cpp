#include "cli/matrix_options.hpp"

#include "core/text.hpp"
#include "parallel/agreement.hpp"
#include "qr/io/source.hpp"

namespace tercet::cli {
namespace {

/// Two whole numbers with an 'x' between them.
std::optional<MatrixSize> parse_product(std::string_view word) {
  const std::size_t times = word.find_first_of("xX");
  if (times == std::string_view::npos) return std::nullopt;
  const MatrixSize size{parse_integer(word.substr(0, times)).value_or(-1),
                        parse_integer(word.substr(times + 1)).value_or(-1)};
  if (size.rows < 0 || size.columns < 0) return std::nullopt;
  return size;
}

GridShape parse_grid(const std::string& word) {
  constexpr qr::Index most = 1 << 30;
  const MatrixSize size = parse_product(word).value_or(MatrixSize{});
  if (size.rows < 1 || size.columns < 1 || size.entries() > most) {
    throw InputError("expected rows and columns of ranks, such as 2x3");
  }
  return {static_cast<int>(size.rows), static_cast<int>(size.columns)};
}

}  // namespace

MatrixSize parse_matrix_size(const std::string& word) {
  const std::optional<MatrixSize> size = parse_product(word);
  if (!size) throw InputError("expected rows and columns, such as 5000x200");
  qr::check_matrix_size(size->rows, size->columns, "too large");
  return *size;
}

void MatrixOptions::declare(Options& options) {
  options.choice("header", header_, {{"yes", qr::Header::present}, {"no", qr::Header::absent}},
                 "whether a table's first line names its columns (default: detect)");
  options.group("Tuning");
  options.integer("block-size", "NB", block_size_, 1, qr::largest_block_size,
                  "columns a panel (default: from the shape and the machine)");
  options.value("grid", "PxQ", "rows and columns of ranks (default: from the shape)",
                [this](const std::string& word) { grid_ = parse_grid(word); });
  options.choice("schedule", schedule_, {qr::named_schedules.begin(), qr::named_schedules.end()},
                 "the order of tasks (default: critical-path)");
}

Identity MatrixOptions::identity(const std::string& command) const {
  constexpr std::array header_words{"detect", "yes", "no"};
  Identity identity(command, qr::Restart::state_format);
  identity.add("--header", header_words[static_cast<int>(header_)]);
  return identity;
}

void MatrixOptions::choose_processors(MatrixSize size, Run& run) {
  processors_ = qr::choose_processors(size.rows, size.columns, run.threads, run.gpus, run.ranks);
}

void MatrixOptions::report_gpu_share(Run& run) const {
  if (processors_.card_bytes == 0) return;
  const auto [on_cards, on_cpu] = backend().workload();
  const double share = on_cards > 0 ? on_cards / (on_cards + on_cpu) : 0;
  run.report.result["gpu_work_share"] =
      run.ranks.allreduce_value(share, Reduction::sum) / run.ranks.size();
}

qr::DistributedMatrix MatrixOptions::allocate(MatrixSize size, int copies, double other_entries,
                                              Run& run) const {
  const GridShape shape = grid_.value_or(choose_grid(size.rows, size.columns, run.ranks.size()));
  if (shape.rows * shape.columns != run.ranks.size()) {
    throw AgreedError(InputError("--grid {}x{} needs {} ranks, but the run has {}", shape.rows,
                                 shape.columns, shape.rows * shape.columns, run.ranks.size()));
  }
  const qr::Index block = run.ranks.broadcast_value(
      qr::choose_block_size(size.rows, size.columns, shape, settings(run)));
  const MatrixSize largest_share{qr::Axis{size.rows, block, shape.rows}.local_size(),
                                 qr::Axis{size.columns, block, shape.columns}.local_size()};
  require_memory(size, copies * largest_share.entries() + other_entries / run.ranks.size(), run);

  run.report.problem = {{"rows", size.rows}, {"columns", size.columns}};
  run.report.settings["grid"] = fmt::format("{}x{}", shape.rows, shape.columns);
  run.report.settings["block_size"] = block;
  for (const auto& [name, schedule] : qr::named_schedules) {
    if (schedule == schedule_) run.report.settings["schedule"] = std::string(name);
  }
  return {qr::Grid(run.ranks, shape), size.rows, size.columns, block};
}

void require_memory(MatrixSize size, double entries, Run& run) {
  constexpr double with_workspace = 1.1;
  const double bytes = with_workspace * entries * sizeof(double);
  agreed(run.ranks, [&] {
    if (bytes <= static_cast<double>(run.memory_bytes)) return;
    throw RunError("a {} x {} matrix needs {} of memory a rank, and a rank has {}; use more nodes",
                   size.rows, size.columns, format_bytes(bytes), format_bytes(run.memory_bytes));
  });
}

qr::Monitor monitor_of(const Run& run, Progress& progress) {
  return [&run, &progress](double fraction) {
    progress.update(fraction);
    return run.checkpoint.folder.empty() && run.deadline.passed();
  };
}

}  // namespace tercet::cli
