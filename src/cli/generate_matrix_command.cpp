#include "cli/commands.hpp"
#include "cli/matrix_options.hpp"
#include "qr/generate.hpp"
#include "qr/io/writer.hpp"

namespace tercet::cli {
namespace {

class GenerateMatrixCommand final : public Command {
 public:
  void declare(Options& options) override {
    constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
    options.value("size", "MxN", "rows and columns",
                  [this](const std::string& word) { size_ = parse_matrix_size(word); });
    options.text(
        "out,o", "FILE", output_,
        "the name's ending picks .npy, .csv, .tsv or Matrix Market (default: standard output)");
    options.integer("seed", "N", seed_, 0, most, "picks the matrix (default: 1)");
    options.real("condition", "C", spectrum_.condition, 1, 1e300,
                 "singular values from 1 down to 1/C (default: uniform entries from -1 to 1)");
    options.integer("rank", "R", spectrum_.rank, 0, most, "only R singular values that are not 0");
  }

  void validate(const Options& options) override {
    options.require("size");
    has_spectrum_ = options.given("condition") || options.given("rank");
    const qr::Index full = std::min(size_.rows, size_.columns);
    if (!options.given("rank")) spectrum_.rank = full;
    if (spectrum_.rank > full)
      throw InputError("--rank {}: the size allows at most {}", spectrum_.rank, full);
  }

  std::vector<std::string> files() const override { return {output_}; }

  void run(Run& run) override {
    qr::MatrixWriter writer(output_, {}, run.ranks, run.threads);
    const qr::DistributedMatrix matrix =
        MatrixOptions().allocate(size_, has_spectrum_ ? 2 : 1, 0, run);
    has_spectrum_ ? qr::fill_with_spectrum(matrix, spectrum_, seed_, run.threads)
                  : qr::fill_random(matrix.view(), seed_, run.threads);
    writer.write(matrix.view());
    writer.commit();
    run.summary = fmt::format("wrote a {} x {} matrix", size_.rows, size_.columns);
  }

 private:
  MatrixSize size_;
  std::string output_ = "-";
  std::uint64_t seed_ = 1;
  qr::Spectrum spectrum_;
  bool has_spectrum_ = false;
};

}  // namespace

CommandEntry generate_matrix_command() {
  return {"generate matrix", "Write a seeded random matrix", "--size MxN [--out FILE] [OPTION...]",
          "  tercet generate matrix --size 2000x300 --out A.npy\n"
          "  tercet generate matrix --size 2000x1 --seed 2 --out b.mtx\n"
          "  tercet generate matrix --size 500x500 --condition 1e12 --rank 400 --out hard.mtx\n",
          make_command<GenerateMatrixCommand>};
}

}  // namespace tercet::cli
