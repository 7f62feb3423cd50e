#include <gmock/gmock.h>

#include "search/fixtures.hpp"
#include "search/input/sequence_reader.hpp"
#include "support/errors.hpp"

namespace tercet::test {
namespace {

/// The records as "title=letters;".
std::string records_in(std::string_view content, Molecule molecule = Molecule::dna) {
  const ScratchFolder folder;
  SequenceReader reader({folder.write("in.fa", content)}, molecule);
  SequenceSet sequences;
  std::string shown;
  for (std::size_t i = 0; reader.read_into(sequences); ++i) {
    shown += std::string(sequences.title(i)) + '=';
    for (const std::uint8_t code : sequences.sequence(i))
      shown += molecule == Molecule::dna ? nucleotides[code] : letter_of(code);
    shown += ';';
  }
  return shown;
}

TEST(SequenceReader, TakesFilesAsPeopleSaveThem) {
  for (const char* content : {
           ">a one\nACGT\n>b\nTTNA\n",
           "\xef\xbb\xbf>a one\r\nACGT\r\n\xef\xbb\xbf>b\r\nTTNA",
           ">a one\rACGT\r>b\rTTNA\r",
           "\n; a comment\n> a\tone \n\nac\ngu \n\n>b\n1 tt-xa\n\n",
           "@a one\nACGT\n+\n@@@@\n\n@b\nTT.A\n+b\n>>>>",
           "@a one\nAC\nGT\n+\n+#\n@;\n>b\nTTNA\n",
       }) {
    EXPECT_EQ(records_in(content), "a one=ACGT;b=TTNA;") << content;
  }
}

TEST(SequenceReader, KeepsEmptyAndUnnamedRecordsAndRareLetters) {
  EXPECT_EQ(records_in(">a\n>\nAC\n@c\n\n+\n\n"), "a=;unnamed_2=AC;c=;");
  EXPECT_EQ(records_in(">p\nmk.L-UOBZJX*W**\n", Molecule::protein), "p=MKLUOBZJX*W;");
  EXPECT_EQ(records_in(""), "");
}

TEST(SequenceReader, JoinsALineEndThatStraddlesItsBuffer) {
  const std::string letters((1 << 17) - 5, 'A');
  EXPECT_TRUE(records_in("@a\r\n" + letters + "\r\n+\r\n" + letters + "\r\n") ==
              "a=" + letters + ";");
}

TEST(SequenceReader, NamesTheFileThePlaceAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<html>\n", "in.fa: line 1: expected a FASTA header"},
      {">a\nACGT\n>b\nAC!T\n", "in.fa: line 4, record 2 ('b'): '!' is not a base"},
      {">a\nMKVLEEQ\n", "for proteins use blastp"},
      {">a\nACGT>b\nACGT\n", "a line end may be missing"},
      {"@a\nACGT\n+\nII", "cut short"},
      {"@a\nACGT\n", "cut short"},
      {"@a\nACGT\n+\nIIIII\n", "the qualities do not match the 4 letters"},
      {"@a\nACGT\n@b\nACGT\n+\nIIII\n", "the '+' line is missing"},
      {std::string("\xff\xfe>\0a\0", 6), "UTF-16"}};
  for (const auto& bad : cases)
    EXPECT_THAT(error_of([&] { records_in(bad.first); }), testing::HasSubstr(bad.second));
}

TEST(SequenceReader, RefusesDnaGivenAsProteinAndProteinsPastTheLimit) {
  const auto error_in = [](const std::string& content) {
    return error_of([&] { records_in(content, Molecule::protein); });
  };
  EXPECT_THAT(error_in(">a\nACGTACGTTTGACCATGCATGCATGACTGACTAGC\n"),
              testing::HasSubstr("use blastx"));
  EXPECT_THAT(error_in(">a\n" + std::string(longest_protein + 1, 'L')),
              testing::HasSubstr("limit of 250000 letters"));
  EXPECT_EQ(records_in(">peptide\nGATTACA\n", Molecule::protein), "peptide=GATTACA;");
}

}  // namespace
}  // namespace tercet::test
