#include "core/text.hpp"

#include <gtest/gtest.h>

#include <limits>

namespace tercet::test {
namespace {

TEST(Text, ReadsNumbersAsFortranAndPeopleWriteThem) {
  EXPECT_EQ(parse_double("+1.5D+2"), 150);
  EXPECT_EQ(parse_double("-.5e-1"), -0.05);
  EXPECT_EQ(parse_double("1e999"), std::numeric_limits<double>::infinity());
  EXPECT_EQ(parse_double("1e-999"), 0);
  for (const char* bad : {"", "+", "+-1", "1.2.3", "1d", "1,5", "0x10"}) {
    EXPECT_FALSE(parse_double(bad)) << bad;
  }
  EXPECT_EQ(parse_integer("+12"), 12);
  EXPECT_FALSE(parse_integer("99999999999999999999"));
}

TEST(Text, ReadsSizesWithUnits) {
  EXPECT_EQ(parse_size("4000"), 4000U);
  EXPECT_EQ(parse_size("16M"), 16U << 20);
  EXPECT_EQ(parse_size("1.5gb"), 3U << 29);
  EXPECT_EQ(parse_size("2KiB"), 2048U);
  for (const char* bad : {"", "M", "-1", "nan", "1e30", "3X"}) EXPECT_FALSE(parse_size(bad)) << bad;
  EXPECT_EQ(format_bytes(3U << 29), "1.5 GiB");
}

TEST(Text, ExcerptsCannotControlATerminal) {
  EXPECT_EQ(excerpt("a\033[2J"), "'a\\x1b[2J'");
  EXPECT_EQ(excerpt(std::string(1000, 'x')), "'" + std::string(60, 'x') + "...'");
}

}  // namespace
}  // namespace tercet::test
