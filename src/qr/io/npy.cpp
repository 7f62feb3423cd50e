#include "qr/io/npy.hpp"

#include <bit>
#include <cstring>

#include "core/text.hpp"
#include "qr/io/text.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::qr {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// IEEE binary16.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
    return (bits & 0x8000) != 0 ? -size : size;
  }
};

using Converter = void (*)(const std::byte*, std::span<double>);

/// The conversion from whichever of the types is `bytes` long, if any.
template <class Stored, class... Others>
Converter converter_among(Index bytes) {
  if (bytes == sizeof(Stored)) {
    return [](const std::byte* from, std::span<double> values) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        Stored stored;
        std::memcpy(&stored, from + i * sizeof(Stored), sizeof(Stored));
        values[i] = static_cast<double>(stored);
      }
    };
  }
  if constexpr (sizeof...(Others) > 0) return converter_among<Others...>(bytes);
  return nullptr;
}

Converter converter_for(char kind, Index bytes) {
  if (kind == 'f') return converter_among<Half, float, double, long double>(bytes);
  if (kind == 'i')
    return converter_among<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(bytes);
  if (kind != 'u' && kind != 'b') return nullptr;
  return converter_among<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(bytes);
}

/// The text from the value of `key` on, in the Python dictionary that is the header.
std::string_view value_of(std::string_view key, std::string_view header, const std::string& name) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos)
    throw InputError("{}: the .npy header has no '{}'", name, key);
  return trimmed(header.substr(colon + 1));
}

void parse_type(std::string_view value, NpyHeader& header, const std::string& name) {
  const bool is_quoted = value.starts_with('\'') || value.starts_with('"');
  const std::string_view type = is_quoted ? value.substr(1, value.find(value[0], 1) - 1) : value;
  if (is_quoted && type.size() >= 3 &&
      std::string_view("<>|=").find(type[0]) != std::string_view::npos) {
    header.is_swapped = (type[0] == '<' || type[0] == '>') && type[0] != native_order;
    header.kind = type[1];
    header.entry_bytes = parse_integer(type.substr(2)).value_or(0);
    if (header.kind == 'c')
      throw InputError("{}: the matrix is complex; entries must be real", name);
    if (converter_for(header.kind, header.entry_bytes) != nullptr) return;
  }
  throw InputError("{}: the type {} is not a real number, an integer or a boolean", name,
                   excerpt(type));
}

/// A vector is one column.
void parse_shape(std::string_view value, Source::Layout& layout, const std::string& name) {
  std::string sizes(value.substr(0, value.find(')')));
  std::ranges::replace_if(
      sizes, [](char c) { return c == '(' || c == ',' || c == 'L'; }, ' ');
  const std::vector<std::string_view> words = words_of(sizes, 3);
  if (words.empty() || words.size() > 2) {
    throw InputError("{}: the array's shape is {}; a matrix has one or two dimensions", name,
                     excerpt(value.substr(0, sizes.size() + 1)));
  }
  layout.rows = parse_integer(words[0]).value_or(-1);
  layout.columns = words.size() == 2 ? parse_integer(words[1]).value_or(-1) : 1;
  check_matrix_size(layout.rows, layout.columns, name);
  if (layout.columns == 1) layout.order = Order::by_columns;
}

std::string read_exactly(InputStream& stream, std::size_t bytes) {
  std::string text(bytes, '\0');
  if (stream.read(text) < bytes)
    throw InputError("{}: cut short in its .npy header", stream.name());
  return text;
}

void check_file_size(const File& file, const NpyHeader& header) {
  const auto size = static_cast<Index>(file.size());
  const Index expected = header.data_offset + header.entries() * header.entry_bytes;
  if (size == expected) return;
  throw InputError("{}: {}: it has {} bytes, and its {} x {} matrix needs {}", file.name(),
                   size < expected ? "cut short" : "too long", size, header.layout.rows,
                   header.layout.columns, expected);
}

class NpyStream final : public Source {
 public:
  NpyStream(InputStream stream, const NpyHeader& header)
      : stream_(std::move(stream)), header_(header) {}

  Layout layout() const override { return header_.layout; }

  bool next(Slab& slab) override {
    if (read_ == header_.entries()) {
      // Reading on to the end also makes the decompressor verify its checksum.
      if (char extra = 0; stream_.read({&extra, 1}) == 0) return false;
      throw InputError("{}: too long: it goes on after its {} entries", stream_.name(), read_);
    }
    slab.run.resize(std::min(slab_entries, header_.entries() - read_));
    header_.decode(read_, slab.run, stream_.name(), [&](std::span<std::byte> bytes) {
      const auto count =
          static_cast<Index>(stream_.read({reinterpret_cast<char*>(bytes.data()), bytes.size()}));
      if (count == std::ssize(bytes)) return;
      throw InputError("{}: cut short: it ends after {} of its {} entries", stream_.name(),
                       read_ + count / header_.entry_bytes, header_.entries());
    });
    read_ += std::ssize(slab.run);
    return true;
  }

 private:
  InputStream stream_;
  NpyHeader header_;
  Index read_ = 0;
};

}  // namespace

void NpyHeader::decode(Index first, std::span<double> values, const std::string& name,
                       const std::function<void(std::span<std::byte>)>& read) const {
  if (kind == 'f' && entry_bytes == sizeof(double) && !is_swapped) {
    read(std::as_writable_bytes(values));
  } else {
    Bytes bytes(values.size() * entry_bytes);
    read(bytes);
    for (auto at = bytes.begin(); is_swapped && at != bytes.end(); at += entry_bytes) {
      std::reverse(at, at + entry_bytes);
    }
    converter_for(kind, entry_bytes)(bytes.data(), values);
  }
  if (std::isfinite(kernels::largest_magnitude(values))) return;
  const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  const Index at = first + (bad - values.begin());
  const bool by_rows = layout.order == Order::by_rows;
  throw InputError("{}: the entry [{}, {}], counting from 0, is {}; entries must be finite", name,
                   by_rows ? at / layout.columns : at % layout.rows,
                   by_rows ? at % layout.columns : at / layout.rows,
                   std::isnan(*bad) ? "NaN" : "infinite");
}

NpyHeader read_npy_header(InputStream& stream, std::string_view start) {
  constexpr std::size_t longest_header = 1 << 20;
  const std::string& name = stream.name();
  const int version = start.size() > npy_magic.size() ? start[npy_magic.size()] : 1;
  if (version < 1 || version > 3) throw InputError("{}: unknown .npy version {}", name, version);
  const std::string length_bytes = read_exactly(stream, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = length_bytes.size(); i-- > 0;) {
    length = length << 8 | static_cast<unsigned char>(length_bytes[i]);
  }
  if (length > longest_header)
    throw InputError("{}: the .npy header claims {} bytes", name, length);
  const std::string text = read_exactly(stream, length);

  NpyHeader header;
  header.data_offset = static_cast<Index>(start.size() + length_bytes.size() + length);
  parse_type(value_of("descr", text, name), header, name);
  const std::string_view fortran_order = value_of("fortran_order", text, name);
  if (fortran_order.starts_with("False")) {
    header.layout.order = Order::by_rows;
  } else if (!fortran_order.starts_with("True")) {
    throw InputError("{}: 'fortran_order' in the .npy header is neither True nor False", name);
  }
  parse_shape(value_of("shape", text, name), header.layout, name);
  if (stream.file().is_regular() && !stream.is_compressed()) check_file_size(stream.file(), header);
  return header;
}

std::unique_ptr<Source> stream_npy(InputStream stream, const NpyHeader& header) {
  return std::make_unique<NpyStream>(std::move(stream), header);
}

std::string npy_header_text(Index rows, Index columns) {
  constexpr int header_length = 118;  // With the ten bytes before it, two cache lines.
  const std::string dictionary =
      fmt::format("{{'descr': '{}f8', 'fortran_order': True, 'shape': ({}, {}), }}", native_order,
                  rows, columns);
  return std::string(npy_magic) + std::string{1, 0, header_length, 0} +
         fmt::format("{:<{}}\n", dictionary, header_length - 1);
}

}  // namespace tercet::qr
