// Finds a line's end and its fields from two 64-bit masks, with no loop over its bytes.

#include <bit>

#include "lp/read/column_parser.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lp/read/line_scanner_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tercet::lp::read::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// One bit for each of 64 bytes.
struct ByteMasks {
  std::uint64_t newline = 0;
  std::uint64_t printing = 0;
};

HWY_INLINE ByteMasks classify(const char* bytes) {
  const hn::CappedTag<std::uint8_t, 64> d;
  ByteMasks masks;
  for (std::size_t k = 0; k < 64; k += hn::Lanes(d)) {
    const auto bits = [&](auto mask) HWY_ATTR {
      std::uint64_t word = 0;
      hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&word));
      return word << k;
    };
    const auto chunk = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(bytes) + k);
    masks.newline |= bits(hn::Eq(chunk, hn::Set(d, '\n')));
    masks.printing |= bits(hn::Gt(chunk, hn::Set(d, ' ')));
  }
  return masks;
}

HWY_FLATTEN const char* scan_lines(const char* line, const char* end, ColumnParser& parser) {
  while (line < end && *line != '*') {
    __builtin_prefetch(line + 1024);  // the hardware stops at each page's end
    const ByteMasks masks = classify(line);
    if (masks.newline == 0) break;
    const std::uint64_t printing = masks.printing & (masks.newline ^ (masks.newline - 1));
    std::uint64_t edges = printing ^ (printing << 1);
    const int count = std::popcount(edges);
    if (count != 6 && count != 10) break;
    const auto field = [&]() HWY_ATTR {
      const int first = __builtin_ctzll(edges);
      edges &= edges - 1;
      const int last = __builtin_ctzll(edges);
      edges &= edges - 1;
      return std::string_view(line + first, last - first);
    };
    const std::string_view column = field();
    const std::string_view row = field();
    if (column.front() == '*' || !parser.take(column, row, field())) break;
    if (count == 10) {
      const std::string_view second = field();
      if (!parser.take(column, second, field()) && second.front() != '$')
        refuse_unknown_row(second);
    }
    line += __builtin_ctzll(masks.newline) + 1;
  }
  return line;
}

}  // namespace tercet::lp::read::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::lp::read {

HWY_EXPORT(scan_lines);

const char* scan_ordinary_lines(const char* position, const char* end, ColumnParser& parser) {
  return HWY_DYNAMIC_DISPATCH(scan_lines)(position, end, parser);
}

}  // namespace tercet::lp::read
#endif
