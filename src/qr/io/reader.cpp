#include "qr/io/reader.hpp"

#include "core/progress.hpp"
#include "core/stage_timer.hpp"
#include "parallel/agreement.hpp"
#include "qr/io/matrix_market.hpp"
#include "qr/io/table.hpp"
#include "qr/matrix/for_columns.hpp"

namespace tercet::qr {
namespace {

std::unique_ptr<Source> open_text(InputStream stream, std::string_view start, Header header,
                                  int threads) {
  const std::string name = stream.name();
  if (start.starts_with("PK\x03\x04")) {
    throw InputError("{}: a zip archive, such as .npz or .xlsx; save the matrix as .npy or CSV",
                     name);
  }
  auto text = std::make_unique<TextSlabs>(std::move(stream), start);
  if (!text->refill()) throw InputError("{}: the file is empty", name);
  if (is_matrix_market(text->text())) return open_matrix_market(std::move(text), threads);
  // Without its banner, a list of coordinates would pass for a table of three columns.
  if (const std::string lower = lower_case(name);
      lower.ends_with(".mtx") || lower.find(".mtx.") != std::string::npos) {
    throw InputError("{}: line 1: the %%MatrixMarket banner is missing", name);
  }
  return open_table(std::move(text), header, threads);
}

/// Whether other ranks would find the same bytes under the same name.
bool is_shareable(const InputStream& stream) {
  return can_reopen(stream) && !stream.is_compressed();
}

/// The system clears each page as it is first written, which threads do best on pages of their own.
void touch_pages(View zeros, int threads) {
  constexpr Index page_entries = 512;
  for_columns(zeros, threads, [&](Index j) {
    for (Index i = 0; i < zeros.rows; i += page_entries) zeros(i, j) = 0;
  });
}

template <class Readable>
void decode_at(Readable& file, const NpyHeader& header, Index first, std::span<double> values,
               const std::string& name) {
  header.decode(first, values, name, [&](std::span<std::byte> bytes) {
    file.read_at(header.data_offset + first * header.entry_bytes, bytes);
  });
}

}  // namespace

void check_matrix_size(Index rows, Index columns, std::string_view place) {
  constexpr Index most_entries = Index{1} << 50;
  if (rows < 0 || columns < 0) throw InputError("{}: the size is not two whole numbers", place);
  if (std::max<Index>(rows, 1) <= most_entries / std::max<Index>(columns, 1)) return;
  throw InputError("{}: a {} x {} matrix needs {:.3g} bytes; the limit is 2^50 entries", place,
                   rows, columns, 8 * static_cast<double>(rows) * static_cast<double>(columns));
}

MatrixReader::MatrixReader(const std::string& path, Communicator& ranks, int threads, Header header)
    : path_(path), ranks_(ranks), threads_(threads) {
  const StageTimer timer("read");
  agreed_on_root(ranks, [&] { open(header); });
  layout_ = ranks.broadcast_value(layout_);
  shared_npy_ = ranks.broadcast_value(shared_npy_);
}

void MatrixReader::open(Header header) {
  InputStream stream(path_);
  const std::string start = take_start(stream);
  if (!start.starts_with(npy_magic)) {
    source_ = open_text(std::move(stream), start, header, threads_);
  } else if (const NpyHeader npy = read_npy_header(stream, start); is_shareable(stream)) {
    shared_npy_ = npy;
  } else {
    source_ = stream_npy(std::move(stream), npy);
  }
  layout_ = source_ ? source_->layout() : shared_npy_->layout;
}

void MatrixReader::read(const DistributedView& matrix) {
  const StageTimer timer("read");
  if (!shared_npy_) {
    read_streamed(matrix);
  } else {
    touch_pages(matrix.local, threads_);
    ranks_.size() > 1 ? read_on_ranks(matrix) : read_on_threads(matrix);
  }
  source_.reset();
}

void MatrixReader::read_streamed(const DistributedView& matrix) {
  Progress progress("reading " + path_);
  Slab slab;
  for (Index first = 0;; first += std::ssize(slab.run)) {
    slab.run.clear();
    slab.entries.clear();
    bool more = false;
    agreed_on_root(ranks_, [&] { more = source_->next(slab); });
    if (!ranks_.broadcast_value(more)) return;
    scatter_run(matrix, layout_.order, first, slab.run, threads_);
    scatter_entries(matrix, slab.entries);
    progress.update(first > 0 ? static_cast<double>(first) / static_cast<double>(rows() * columns())
                              : -1);
  }
}

void MatrixReader::read_on_threads(const DistributedView& matrix) {
  const NpyHeader& header = *shared_npy_;
  const File file = File::open_to_read(path_);
  std::vector<std::vector<double>> buffers(threads_);
  parallel_for(ceiling_divide(header.entries(), slab_entries), threads_,
               [&](Index slab, int thread) {
                 const Index first = slab * slab_entries;
                 buffers[thread].resize(std::min(slab_entries, header.entries() - first));
                 decode_at(file, header, first, buffers[thread], path_);
                 store_run(matrix, layout_.order, first, buffers[thread], 1);
               });
}

void MatrixReader::read_on_ranks(const DistributedView& matrix) {
  const NpyHeader& header = *shared_npy_;
  const auto file = ranks_.open(path_, SharedFile::Access::read, path_);
  std::vector<double> values;
  for_slabs(header.entries(), ranks_, [&](Range run) {
    values.resize(run.size());
    agreed(ranks_, [&] { decode_at(*file, header, run.begin, values, path_); });
    scatter_run(matrix, layout_.order, run.begin, values, threads_);
  });
}

}  // namespace tercet::qr
