#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace tercet {

/// Calls step(pointer, count) on consecutive pieces small enough for MPI's int counts; once for an
/// empty buffer, so that an empty message is still sent.
template <class T, class Step>
void for_each_piece(std::span<T> values, Step step) {
  constexpr std::size_t most = (std::size_t{1} << 30) / sizeof(T);
  do {
    const std::size_t count = std::min(values.size(), most);
    step(values.data(), static_cast<int>(count));
    values = values.subspan(count);
  } while (!values.empty());
}

}  // namespace tercet
