#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "qr/fixtures.hpp"
#include "qr/io/reader.hpp"
#include "qr/io/writer.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace tercet::qr::testing {
namespace {

using ::testing::HasSubstr;

Matrix read_path(const std::string& path, const Grid& grid = Grid(),
                 Header header = Header::detect) {
  MatrixReader reader(path, grid.all(), 3, header);
  const DistributedMatrix matrix(grid, reader.rows(), reader.columns(), 2);
  reader.read(matrix.view());
  return gathered(matrix.view());
}

Matrix read_content(std::string_view content, const Grid& grid = Grid(),
                    Header header = Header::detect) {
  const test::ScratchFolder folder(grid.all());
  return read_path(folder.write("a", content), grid, header);
}

std::string refusal(std::string_view content, const Grid& grid = Grid()) {
  return test::error_of([&] { read_content(content, grid); });
}

std::string market(std::string_view rest) { return "%%MatrixMarket matrix " + std::string(rest); }

template <class Stored>
std::string npy(std::string_view type, std::string_view order, std::string_view shape,
                std::vector<Stored> values) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type, order, shape);
  return std::string(npy_magic) + std::string{1, 0, static_cast<char>(header.size()), 0} + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Stored));
}

TEST(MatrixFilesOnRanks, EveryMatrixMarketFormIsRead) {
  const Matrix symmetric = matrix_of({{1, 2, 0}, {2, 0, 3}, {0, 3, 4}});
  const Matrix skew = matrix_of({{0, -2, 0}, {2, 0, -3}, {0, 3, 0}});
  const std::vector<NamedMatrix> forms{
      {"array real general\n% c\n2 3\n1\n4\n2\n5\n3\n.6e1", matrix_of({{1, 2, 3}, {4, 5, 6}})},
      {"ARRAY Integer General\r\n\r\n 1 2 \r\n+1\r\n\r\n2D0\r\n\r\n", matrix_of({{1, 2}})},
      {"array real symmetric\n3 3\n1\n2\n0\n0\n3\n4\n", symmetric},
      {"array real skew-symmetric\n3 3\n2\n0\n3\n", skew},
      {"coordinate real general\r2 2 3\r1 2 1\r2\t1\t5\r1 2 .5\r", matrix_of({{0, 1.5}, {5, 0}})},
      {"coordinate real symmetric\n3 3 4\n1 1 1\n1 2 2\n2 3 3\n3 3 4\n", symmetric},
      {"coordinate integer skew-symmetric\n3 3 3\n2 1 2\n2 2 0\n3 2 3\n", skew},
      {"coordinate pattern symmetric\n2 2 1\n2 1\n", matrix_of({{0, 1}, {1, 0}})},
      {"array real general\n0 3\n", Matrix(0, 3)},
  };
  on_each_grid([&](const Grid& grid) {
    for (const auto& [text, matrix] : forms)
      EXPECT_EQ(distance(read_content(market(text), grid), matrix), 0) << text;
  });
}

TEST(MatrixFiles, DamagedMatrixMarketFilesAreRefusedWithPlaceAndCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"array complex general\n1 1\n1 2\n", "line 1: the matrix is complex"},
           {"array real\n1 1\n1\n", "line 1: the banner"},
           {"array real general\n2 1\n1\nnan\n", "line 4: 'nan' is NaN"},
           {"array real general\n2 1\n1e999\n1\n", "line 3: '1e999' is infinite"},
           {"array real general\n2 1\n1,5\n1\n", "line 3: '1,5' is not a number"},
           {"array real general\n2 2\n1 2\n3 4\n", "line 3: more than one number"},
           {"array real general\n2 1\n1\n", "ends after 1 of its 2 entries"},
           {"array real general\n1 1\n1\n\n2\n", "line 5: more entries than the 1"},
           {"array real general\n", "before the line that gives its size"},
           {"array real general\n-1 2\n", "line 2: expected the numbers of rows"},
           {"array real general\n1000000000 1000000000\n", "needs 8e+18 bytes"},
           {"array real symmetric\n2 3\n", "must be square"},
           {"coordinate real general\n2 2 1\n0 1 1\n", "line 3: row '0' is not"},
           {"coordinate real general\n2 2 1\n1 3 1\n", "column '3' is not"},
           {"coordinate real general\n2 2 1\n1 1\n", "line 3: the entry has no value"},
           {"coordinate real general\n2 2 1\n1 1 1 1\n", "more numbers than the banner allows"},
           {"coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n", "entries in both"},
           {"coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "only zeros on its diagonal"}}) {
    EXPECT_THAT(refusal(market(text)), HasSubstr(message));
  }
  EXPECT_THAT(refusal(""), HasSubstr("empty"));
  EXPECT_THAT(refusal(std::string("\x89HDF\0\0", 6)), HasSubstr("binary"));
}

TEST(MatrixFilesOnRanks, AFaultFarIntoAFileReachesEveryRankWithItsLine) {
  std::string text = market("array real general\n500000 1\n");
  for (int i = 0; i < 499999; ++i) text += "1.2345678\n";
  on_each_grid([&](const Grid& grid) {
    EXPECT_THAT(refusal(text + "x\n", grid), HasSubstr("line 500002: 'x'"));
  });
}

TEST(MatrixFilesOnRanks, EveryRealNpyTypeIsReadInBothOrders) {
  const Matrix expected = matrix_of({{1, 2, 3}, {4, 5, 6}});
  const std::vector<std::string> files{
      npy<double>("<f8", "False", "(2, 3)", {1, 2, 3, 4, 5, 6}),
      npy<double>("<f8", "True", "(2, 3)", {1, 4, 2, 5, 3, 6}),
      npy<float>("<f4", "False", "(2L, 3L)", {1, 2, 3, 4, 5, 6}),
      npy<long double>("<f16", "False", "(2, 3)", {1, 2, 3, 4, 5, 6}),
      npy<std::uint16_t>("<f2", "False", "(2, 3)",
                         {0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600}),
      npy<std::int64_t>("<i8", "False", "(2, 3)", {1, 2, 3, 4, 5, 6}),
      npy<std::uint8_t>("|u1", "True", "(2, 3)", {1, 4, 2, 5, 3, 6}),
      npy<std::int16_t>(">i2", "False", "(2, 3)", {0x100, 0x200, 0x300, 0x400, 0x500, 0x600})};
  on_each_grid([&](const Grid& grid) {
    for (const std::string& file : files)
      EXPECT_EQ(distance(read_content(file, grid), expected), 0) << file;
    EXPECT_EQ(distance(read_content(npy<std::int8_t>("|i1", "False", "(2,)", {-1, 7}), grid),
                       matrix_of({{-1}, {7}})),
              0);
  });
}

TEST(MatrixFiles, DamagedNpyFilesAreRefusedWithPlaceAndCause) {
  EXPECT_THAT(refusal(npy<double>("<f8", "False", "(2, 2)", {1, 2, NAN, 4})),
              HasSubstr("[1, 0], counting from 0, is NaN"));
  EXPECT_THAT(refusal(npy<float>("<f4", "True", "(2, 2)", {1, 2, INFINITY, 4})),
              HasSubstr("[0, 1]"));
  EXPECT_THAT(refusal(npy<double>("<f8", "False", "(2, 2)", {1, 2, 3})), HasSubstr("cut short"));
  EXPECT_THAT(refusal(npy<double>("<c16", "False", "(1,)", {1, 2})), HasSubstr("complex"));
  EXPECT_THAT(refusal(npy<double>("|O", "False", "(1,)", {1})), HasSubstr("not a real number"));
  EXPECT_THAT(refusal(npy<double>("<f8", "False", "(1, 1, 1)", {1})),
              HasSubstr("one or two dimensions"));
  EXPECT_THAT(refusal(npy<double>("<f8", "False", "(1,)", {1}).substr(0, 30)), HasSubstr("header"));
}

TEST(MatrixFiles, TablesAreReadAsPeopleSaveThem) {
  const Matrix expected = matrix_of({{1.5, -2}, {3, 4000}});
  for (const char* text :
       {"1.5,-2\n3,4000", "x,y\r\n1.5, -2\r\n\r\n3, 4e3\r\n", "\357\273\2771.5\t-2\n3\t4000\n",
        "# made today\n  1.5   -2\n  +3  4D3 \n", "Run 7 of 2024\n\nx;y\n1,5;-2\n;\n3;4000\n",
        "sep=;\n\"a;b\";c\n1.5;-2;;\n3;4000;;\n", "\"1,5\",\"-2\"\n\"3\",\"4000\"\n",
        ",0,1\n0,1.5,-2\n1,3,4000\n", "\"\",\"x\",\"y\"\n\"a\",1.5,-2\n\"b\",3,4000\n",
        "first value\tsecond value\n1.5\t\t-2\n3\t4000\n", "x|y\r1.5|-2\r3|4000\r"}) {
    EXPECT_EQ(distance(read_content(text), expected), 0) << text;
  }
  EXPECT_EQ(
      distance(read_content("2019,2020\n1.5,-2\n3,4000\n", Grid(), Header::present), expected), 0);
  EXPECT_EQ(read_content("0,1\n2,3\n", Grid(), Header::absent).rows(), 2);
}

TEST(MatrixFiles, AmbiguousOrDamagedTablesAreRefusedWithPlaceAndCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"1,2\n3\n", "line 2: the row has 1 entries, but the first has 2"},
           {"1,2,3\n4,,6\n", "line 2: column 2: the cell is empty"},
           {",2,3\n4,5,6\n", "line 1: column 1: the cell is empty"},
           {"1,NA\n3,4\n", "line 1: column 2: 'NA' is not a number"},
           {"abc,2\n3,4\n", "line 1: column 1: 'abc' is not a number"},
           {"1,2\n#N/A,4\n", "line 2: column 1: '#N/A'"},
           {"1,2\n3,inf\n", "line 2: column 2: 'inf' is infinite"},
           {"1 (2+3j)\n", "is complex"},
           {"1,234;5\n6;7\n", "'1,234' is ambiguous"},
           {"1,5;2\n1.234;7\n", "'1.234' is ambiguous"},
           {"1.5;2,250.25\n3;4\n", "'2,250.25' is ambiguous"},
           {"0,1,2\n3,4,5\n", "pass --header yes or --header no"},
           {"y\n1,5\n2,5\n", "one more cell than the line above"},
           {"x,y,z\n1,2,\n3,4,\n", "line 2: column 3: the cell is empty"},
           {"x,y\n", "no row of numbers"}}) {
    EXPECT_THAT(refusal(text), HasSubstr(message));
  }
}

TEST(MatrixFilesOnRanks, EveryFormatReadsBackExactlyAcrossSlabs) {
  const Matrix whole = random_matrix(1303, 211);
  on_each_grid([&](const Grid& grid) {
    const test::ScratchFolder folder(grid.all());
    for (const char* name : {"a.mtx", "a.npy", "a.csv"}) {
      MatrixWriter writer(folder.path(name), {}, grid.all(), 2);
      writer.write(distribute(whole, grid, 7).view());
      writer.commit();
      EXPECT_EQ(distance(read_path(folder.path(name), grid), whole), 0) << name;
    }
  });
}

TEST(MatrixFiles, TheUpperTriangleIsWrittenWithZerosBelow) {
  const test::ScratchFolder folder;
  const Grid grid;
  for (const char* name : {"r.mtx", "r.tsv"}) {
    MatrixWriter writer(folder.path(name), {}, grid.all(), 1);
    writer.write(distribute(matrix_of({{1, 2, 3}, {4, 5, 0.1}}), grid, 2).view(),
                 MatrixWriter::Part::upper_triangle);
    writer.commit();
  }
  EXPECT_EQ(test::read_file(folder.path("r.mtx")),
            market("array real general\n2 3\n1\n0\n2\n5\n3\n0.1\n"));
  EXPECT_EQ(test::read_file(folder.path("r.tsv")), "1\t2\t3\n0\t5\t0.1\n");
}

TEST(MatrixFiles, SuiteSparseFilesHaveTheirPublishedNorms) {
  const auto folder = test::shared_data("qr/formats");
  if (!folder) GTEST_SKIP() << "../shared is absent";
  for (const auto& [name, norm] : {std::pair{"ash219", 20.9284495365},
                                   {"Ragusa16", 15.3948043183},
                                   {"LFAT5", 25132818.0996},
                                   {"bcspwr01", 11.4455231423},
                                   {"lp_share1b", 6386.69803516},
                                   {"array_symmetric", 75.6048125006},
                                   {"skew_integer", 42426406.8721}}) {
    const Matrix a = read_path(*folder + "/" + name + ".mtx");
    double squares = 0;
    for (const double value : a.values()) squares += value * value;
    EXPECT_NEAR(std::sqrt(squares), norm, 1e-10 * norm) << name;
  }
}

}  // namespace
}  // namespace tercet::qr::testing
