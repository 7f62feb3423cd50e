#include <algorithm>
#include <cmath>

#include "fuzz/targets.hpp"
#include "parallel/one_rank.hpp"
#include "qr/io/reader.hpp"

namespace tercet::fuzz {

void read_matrix(std::string_view bytes) {
  const MemoryFile file(bytes);
  const auto alone = one_rank();
  allowing_refusal(file.path(), [&] {
    qr::MatrixReader reader(file.path(), *alone, 1);
    // The commands check the size against memory before they read on.
    if (std::max<qr::Index>(reader.rows(), 1) * std::max<qr::Index>(reader.columns(), 1) > 1 << 14)
      return;
    std::vector<double> values(reader.rows() * reader.columns());
    const qr::Grid grid;
    reader.read(
        qr::on_one_rank({values.data(), reader.rows(), reader.columns(), reader.rows()}, grid));
    require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
            "entries are finite");
  });
}

}  // namespace tercet::fuzz
