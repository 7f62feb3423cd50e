#include "core/input.hpp"

#include <algorithm>
#include <array>
#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>

#include "core/error.hpp"
#include "core/machine.hpp"
#include "core/zstd_filter.hpp"

namespace tercet {
namespace {

namespace io = boost::iostreams;
using namespace std::string_view_literals;

constexpr std::streamsize stream_buffer_bytes = 1 << 16;
constexpr std::size_t longest_streamed_line = 128 << 20;

/// A file whose first bytes were read ahead to learn its format; a pipe cannot be rewound.
struct PeekedFile {
  explicit PeekedFile(File opened) : file(std::move(opened)), head(6, '\0') {
    head.resize(file.read(head));
  }

  std::size_t read(std::span<char> buffer) {
    std::size_t count = 0;
    if (consumed < head.size()) count = head.copy(buffer.data(), buffer.size(), consumed);
    count += file.read(buffer.subspan(count));
    consumed += count;
    return count;
  }

  File file;
  std::string head;
  std::uint64_t consumed = 0;
};

struct PeekedSource : io::source {
  explicit PeekedSource(PeekedFile& source) : file(&source) {}
  std::streamsize read(char* buffer, std::streamsize size) const {
    const std::size_t count = file->read({buffer, static_cast<std::size_t>(size)});
    return count > 0 ? static_cast<std::streamsize>(count) : -1;
  }
  PeekedFile* file;
};

/// Pushes the decompressor for a file that starts with `head`; returns its name, empty for none.
std::string_view push_decompressor(io::filtering_istreambuf& chain, std::string_view head) {
  const auto push = [&](const auto& filter, std::string_view name) {
    chain.push(filter, stream_buffer_bytes);
    return name;
  };
  if (head.starts_with("\x1f\x8b")) {
    return push(io::gzip_decompressor(io::gzip::default_window_bits, stream_buffer_bytes), "gzip");
  }
  if (head.starts_with("BZh")) return push(io::bzip2_decompressor(), "bzip2");
  if (head.starts_with("\xfd\x37zXZ\0"sv)) return push(io::lzma_decompressor(), "xz");
  if (head.starts_with("\x28\xb5\x2f\xfd")) return push(ZstdFilter(), "zstd");
  return {};
}

}  // namespace

struct InputStream::State {
  explicit State(File file)
      : source(std::move(file)), format(push_decompressor(chain, source.head)) {
    if (!format.empty()) chain.push(PeekedSource(source), stream_buffer_bytes);
  }

  PeekedFile source;
  io::filtering_istreambuf chain;
  std::string_view format;
};

InputStream::InputStream(File file) : state_(std::make_unique<State>(std::move(file))) {}
InputStream::InputStream(InputStream&&) noexcept = default;
InputStream& InputStream::operator=(InputStream&&) noexcept = default;
InputStream::~InputStream() = default;

const File& InputStream::file() const { return state_->source.file; }
bool InputStream::is_compressed() const { return !state_->format.empty(); }
std::uint64_t InputStream::consumed() const { return state_->source.consumed; }

std::size_t InputStream::read(std::span<char> buffer) {
  if (!is_compressed()) return state_->source.read(buffer);
  try {
    return state_->chain.sgetn(buffer.data(), std::ssize(buffer));
  } catch (const std::ios_base::failure&) {
    throw InputError("{}: the {} data is damaged or cut short, at or before byte {}", name(),
                     state_->format, consumed());
  }
}

FileText::FileText(const std::string& path, const Deadline& deadline) {
  InputStream input(path);
  name_ = input.name();
  if (!input.is_compressed() && input.file().size() > 0) {
    mapping_ = Mapping(input.file(), 0, input.file().size());
    text_ = {reinterpret_cast<const char*>(mapping_.bytes().data()), mapping_.bytes().size()};
  } else {
    const std::uint64_t limit = usable_memory_bytes() / 2;
    std::array<char, stream_buffer_bytes> piece;
    std::size_t line_start = 0;
    while (const std::size_t count = input.read(piece)) {
      const std::size_t newline = std::string_view(piece.data(), count).rfind('\n');
      if (newline != std::string_view::npos) line_start = buffer_.size() + newline + 1;
      if (buffer_.size() + count - line_start > longest_streamed_line) {
        throw InputError("{}: line {}: over {} MiB long, the limit in a pipe or a compressed file",
                         name_, 1 + std::count(buffer_.data(), buffer_.data() + line_start, '\n'),
                         longest_streamed_line >> 20);
      }
      if (buffer_.size() > limit) throw RunError("{}: too large to hold in memory", name_);
      if (deadline.passed()) throw Stopped("{}: stopped while reading", name_);
      buffer_.append(piece.data(), count);
    }
    text_ = buffer_;
  }
  text_ = without_byte_order_mark(text_, name_);
}

std::string_view without_byte_order_mark(std::string_view start, const std::string& name) {
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    throw InputError("{}: line 1: the text is UTF-16; save it as UTF-8 or ASCII", name);
  }
  return start.starts_with("\xef\xbb\xbf") ? start.substr(3) : start;
}

}  // namespace tercet
