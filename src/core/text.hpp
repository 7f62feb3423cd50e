#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tercet {

/// The whole of `word` as a number: a leading '+', Fortran's D exponent, "inf" and "nan" included.
/// Values beyond the range of a double become infinity or zero.
std::optional<double> parse_double(std::string_view word);
std::optional<std::int64_t> parse_integer(std::string_view word);

/// A count such as "4000", "16M" or "1.5GB"; K, M, G and T are powers of 1024.
std::optional<std::uint64_t> parse_size(std::string_view word);
/// "1.5 GiB".
std::string format_bytes(double bytes);

/// A user's text for a message: in quotes, shortened, with control characters escaped.
std::string excerpt(std::string_view text);

}  // namespace tercet
