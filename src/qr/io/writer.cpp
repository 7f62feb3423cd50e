#include "qr/io/writer.hpp"

#include <charconv>

#include "core/parallel_for.hpp"
#include "core/stage_timer.hpp"
#include "parallel/agreement.hpp"
#include "qr/io/npy.hpp"
#include "qr/io/text.hpp"

namespace tercet::qr {
namespace {

/// The shortest digits that read back exactly. `first` is the number of the first value in a text
/// that has `a_line` of them on each line.
std::string as_text(std::span<const double> values, Index first, Index a_line, char separator) {
  constexpr std::size_t longest_number = 25;
  std::string text(values.size() * longest_number, '\0');
  char* at = text.data();
  Index left = a_line - first % a_line;
  for (const double value : values) {
    at = std::to_chars(at, at + longest_number, value).ptr;
    *at++ = --left == 0 ? '\n' : separator;
    if (left == 0) left = a_line;
  }
  text.resize(at - text.data());
  return text;
}

}  // namespace

MatrixWriter::MatrixWriter(const std::string& path, std::span<const std::string> inputs,
                           Communicator& ranks, int threads)
    : path_(path), ranks_(ranks), threads_(threads) {
  agreed(ranks, [&] { format_ = format_of(path); });
  agreed_on_root(ranks, [&] { file_.emplace(path, inputs); });
}

MatrixWriter::Format MatrixWriter::format_of(const std::string& path) {
  const std::string name = lower_case(path);
  for (const char* ending : {".gz", ".bz2", ".xz", ".zst", ".npz"}) {
    if (name.ends_with(ending)) {
      throw InputError("{}: matrices are written uncompressed; drop '{}' from the name", path,
                       ending);
    }
  }
  if (name.ends_with(".npy")) return Format::npy;
  if (name.ends_with(".csv")) return Format::csv;
  return name.ends_with(".tsv") ? Format::tsv : Format::matrix_market;
}

Order MatrixWriter::order() const {
  return format_ == Format::csv || format_ == Format::tsv ? Order::by_rows : Order::by_columns;
}

std::string MatrixWriter::head(const DistributedView& matrix) const {
  if (format_ == Format::npy) return npy_header_text(matrix.rows.size, matrix.columns.size);
  if (format_ != Format::matrix_market) return {};
  return fmt::format("%%MatrixMarket matrix array real general\n{} {}\n", matrix.rows.size,
                     matrix.columns.size);
}

void MatrixWriter::write(const DistributedView& matrix, Part part) {
  const StageTimer timer("write");
  std::string draft = file_ ? file_->draft_path() : "";
  ranks_.broadcast_resizing(draft);
  const bool in_parallel = format_ == Format::npy && !draft.empty();
  in_parallel ? write_shared(matrix, part, draft) : write_streamed(matrix, part);
  values_ = std::vector<double>();
}

void MatrixWriter::commit() {
  agreed_on_root(ranks_, [&] { file_->commit(); });
}

void MatrixWriter::gather(const DistributedView& matrix, Part part, Range run) {
  values_.resize(run.size());
  gather_run(matrix, order(), run.begin, values_);
  if (part == Part::whole || run.empty()) return;
  const bool by_rows = order() == Order::by_rows;
  const Index length = by_rows ? matrix.columns.size : matrix.rows.size;
  for (Index line = run.begin / length; line * length < run.end; ++line) {
    const Range below = by_rows ? Range{0, std::min(line, length)} : Range{line + 1, length};
    const Index end = std::min(run.end, line * length + below.end);
    for (Index at = std::max(run.begin, line * length + below.begin); at < end; ++at) {
      values_[at - run.begin] = 0;
    }
  }
}

void MatrixWriter::write_streamed(const DistributedView& matrix, Part part) {
  agreed_on_root(ranks_, [&] { file_->write(head(matrix)); });
  const Index entries = matrix.rows.size * matrix.columns.size;
  for (Index first = 0; first < entries; first += slab_entries / 2) {
    const Index end = std::min(entries, first + slab_entries / 2);
    gather(matrix, part, {first, ranks_.is_root() ? end : first});
    agreed_on_root(ranks_, [&] {
      format_ == Format::npy ? file_->write(std::as_bytes(std::span(values_)))
                             : write_text(first, matrix.columns.size);
    });
  }
  agreed_on_root(ranks_, [&] { file_->flush(); });
}

void MatrixWriter::write_text(Index first, Index columns) {
  std::vector<std::string> texts(threads_);
  parallel_for(threads_, threads_, [&](Index piece, int) {
    const Range some = share(std::ssize(values_), piece, threads_);
    texts[piece] =
        as_text(std::span(values_).subspan(some.begin, some.size()), first + some.begin,
                order() == Order::by_rows ? columns : 1, format_ == Format::csv ? ',' : '\t');
  });
  for (const std::string& text : texts) file_->write(text);
}

void MatrixWriter::write_shared(const DistributedView& matrix, Part part,
                                const std::string& draft) {
  const std::string header = head(matrix);
  const auto file = ranks_.open(draft, SharedFile::Access::write, path_);
  agreed_on_root(ranks_, [&] { file->write_at(0, std::as_bytes(std::span(header))); });
  for_slabs(matrix.rows.size * matrix.columns.size, ranks_, [&](Range run) {
    gather(matrix, part, run);
    agreed(ranks_, [&] {
      file->write_at(header.size() + run.begin * sizeof(double), std::as_bytes(std::span(values_)));
    });
  });
  PendingError closing;
  closing.attempt([&] { file->close(); });
  closing.agree(ranks_);
}

}  // namespace tercet::qr
