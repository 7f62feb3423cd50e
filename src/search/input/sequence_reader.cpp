#include "search/input/sequence_reader.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "core/text.hpp"

namespace tercet::search {
namespace {

constexpr std::uint8_t ignored_character = 0x80;
constexpr std::uint8_t invalid_character = 0xff;
/// NCBI's nr joins the titles of identical proteins into lines of about a megabyte.
constexpr std::size_t longest_title = 16 << 20;
constexpr std::size_t letters_to_sample = 2000;

std::array<std::uint8_t, 256> character_codes(Molecule molecule) {
  std::array<std::uint8_t, 256> codes{};
  codes.fill(invalid_character);
  const auto assign = [&](char letter, std::size_t code) {
    codes[letter] = codes[std::tolower(letter)] = static_cast<std::uint8_t>(code);
  };
  const std::string_view letters = molecule == Molecule::dna ? nucleotides : amino_acids;
  for (std::size_t code = 0; code < letters.size(); ++code) assign(letters[code], code);
  // Alignment gaps, and the spaces and numbers of GenBank's layout.
  for (const char letter : std::string_view("- \t0123456789")) assign(letter, ignored_character);
  if (molecule == Molecule::dna) {
    assign('U', nucleotides.find('T'));
    for (const char letter : {'X', '.'}) assign(letter, nucleotides.find('N'));  // '.': no call
  } else {
    assign('.', ignored_character);
  }
  return codes;
}

std::string_view trimmed(std::string_view text) {
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  return text;
}

bool is_blank_or_comment(std::string_view line) {
  return line.starts_with(';') || line.starts_with('#') || trimmed(line).empty();
}

std::string cause_of_bad_letter(char letter, Molecule molecule) {
  const std::string shown = excerpt({&letter, 1});
  if (letter == '>') return "'>' inside a sequence; a line end may be missing before it";
  if (molecule == Molecule::protein) return shown + " is not an amino acid";
  const bool could_be_protein = std::isalpha(static_cast<unsigned char>(letter)) != 0;
  return shown + " is not a base" + (could_be_protein ? "; for proteins use blastp" : "");
}

}  // namespace

SequenceReader::SequenceReader(std::vector<std::string> paths, Molecule molecule)
    : paths_(std::move(paths)), molecule_(molecule), codes_(character_codes(molecule)) {
  namespace fs = std::filesystem;
  bool all_regular = true;
  for (const std::string& path : paths_) {
    std::error_code ignored;
    // Opening a named pipe only to close it would end its writer.
    if (path == "-" || fs::is_other(path, ignored)) {
      all_regular = false;
    } else {
      total_bytes_ += static_cast<double>(File::open_to_read(path).size());
    }
  }
  if (!all_regular) total_bytes_ = 0;
}

double SequenceReader::fraction_read() const {
  if (total_bytes_ == 0) return -1;
  return (finished_bytes_ + (lines_ ? lines_->stream().consumed() : 0)) / total_bytes_;
}

InputError SequenceReader::error(std::string_view cause) const {
  const std::string record =
      record_number_ == 0 ? ""
                          : fmt::format(", record {} ({})", record_number_, excerpt(record_name_));
  return InputError("{}: line {}{}: {}", lines_->stream().name(), lines_->line_number(), record,
                    cause);
}

bool SequenceReader::read_into(SequenceSet& sequences) {
  if (!find_header()) return false;
  const bool is_fastq = line_starts_with('@');
  const std::size_t start = sequences.letters.size();
  append_title(sequences.titles);
  std::size_t characters = 0;
  for (advance(); line_ && !line_starts_with(is_fastq ? '+' : '>'); advance()) {
    if (line_starts_with('@') && !is_fastq) break;
    if (is_blank_or_comment(*line_)) continue;
    if (is_fastq && line_starts_with('@')) throw error("the '+' line is missing");
    append_letters(sequences.letters, start);
    characters += trimmed(*line_).size();
  }
  if (is_fastq) skip_qualities(characters);
  if (molecule_ == Molecule::protein) {
    // Gene callers end each protein with its stop codon.
    while (sequences.letters.size() > start && sequences.letters.back() == stop_residue) {
      sequences.letters.pop_back();
    }
    sample_letters(std::span(sequences.letters).subspan(start));
  }
  sequences.finish_sequence();
  return true;
}

bool SequenceReader::find_header() {
  for (;;) {
    while (line_ && is_blank_or_comment(*line_)) advance();
    if (line_starts_with('>') || line_starts_with('@')) return true;
    if (line_)
      throw error("expected a FASTA header ('>') or a FASTQ header ('@'), found " +
                  excerpt(*line_));
    if (lines_) {
      check_is_protein();
      finished_bytes_ += static_cast<double>(lines_->stream().consumed());
      lines_.reset();
    }
    if (next_path_ == paths_.size()) return false;
    lines_.emplace(paths_[next_path_++], molecule_ == Molecule::dna ? longest_dna : longest_title);
    record_number_ = sampled_letters_ = sampled_bases_ = 0;
    advance();
  }
}

void SequenceReader::append_title(std::string& titles) {
  ++record_number_;
  const std::size_t start = titles.size();
  titles += line_->substr(1, longest_title);
  // A tab in a title would shift the columns of a table.
  std::replace_if(
      titles.begin() + static_cast<std::ptrdiff_t>(start), titles.end(),
      [](unsigned char letter) { return letter < ' '; }, ' ');
  titles.erase(start, titles.find_first_not_of(' ', start) - start);
  while (titles.size() > start && titles.back() == ' ') titles.pop_back();
  if (titles.size() == start) titles += fmt::format("unnamed_{}", record_number_);
  record_name_ = name_in(std::string_view(titles).substr(start));
  if (line_->size() > longest_title) {
    throw error(fmt::format("the title is longer than the limit of {} characters", longest_title));
  }
}

void SequenceReader::append_letters(std::vector<std::uint8_t>& letters, std::size_t record_start) {
  const std::string_view line = *line_;
  letters.resize(letters.size() + line.size());
  const std::span<std::uint8_t> added = std::span(letters).last(line.size());
  std::uint8_t all_bits = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::uint8_t code = codes_[static_cast<unsigned char>(line[i])];
    added[i] = code;
    all_bits |= code;
  }
  if ((all_bits & ignored_character) != 0) {
    const auto bad = std::ranges::find(added, invalid_character);
    if (bad != added.end()) throw error(cause_of_bad_letter(line[bad - added.begin()], molecule_));
    letters.erase(std::remove(letters.end() - std::ssize(line), letters.end(), ignored_character),
                  letters.end());
  }
  const std::size_t longest = molecule_ == Molecule::dna ? longest_dna : longest_protein;
  if (letters.size() - record_start > longest) {
    if (molecule_ == Molecule::protein) sample_letters(std::span(letters).subspan(record_start));
    throw error(fmt::format("the sequence is longer than the limit of {} letters", longest));
  }
}

/// A quality line may start with '@', so only its length tells where it ends.
void SequenceReader::skip_qualities(std::size_t count) {
  std::size_t found = 0;
  while (line_ && found < count) {
    advance();
    if (line_) found += trimmed(*line_).size();
  }
  if (!line_) throw error("the file ends inside this record; it may have been cut short");
  if (found != count) throw error(fmt::format("the qualities do not match the {} letters", count));
  advance();
}

void SequenceReader::sample_letters(std::span<const std::uint8_t> letters) {
  if (sampled_letters_ >= letters_to_sample) return;
  sampled_letters_ += letters.size();
  sampled_bases_ += std::ranges::count_if(letters, [](Residue residue) {
    return std::string_view("ACGTUN").find(letter_of(residue)) != std::string_view::npos;
  });
  if (sampled_letters_ >= letters_to_sample) check_is_protein();
}

/// A, C, G, T and N are amino acids too, so only the file as a whole shows that it is DNA.
void SequenceReader::check_is_protein() {
  constexpr std::size_t enough_to_tell = 30;
  if (sampled_letters_ >= enough_to_tell && sampled_bases_ * 100 >= sampled_letters_ * 95) {
    throw error("the sequences are DNA where proteins are expected; to search with DNA use blastx");
  }
}

}  // namespace tercet::search
