#include "cli/search_flags.hpp"

#include <limits>
#include <sstream>

#include "core/text.hpp"
#include "search/query/genetic_code.hpp"
#include "search/results/fields.hpp"

namespace tercet::cli {
namespace {

constexpr int largest_count = std::numeric_limits<int>::max();
constexpr double largest_real = std::numeric_limits<double>::max();

/// BLAST takes the format as one quoted word, DIAMOND as several.
std::vector<std::string> words_of_format(std::span<const std::string> arguments) {
  std::vector<std::string> words;
  for (const std::string& argument : arguments) {
    std::istringstream stream(argument);
    for (std::string word; stream >> word;) words.push_back(word);
  }
  return words;
}

search::Layout layout_called(const std::string& word) {
  if (word == "6" || word == "tab") return search::Layout::table;
  if (word == "0") return search::Layout::pairwise;
  if (word == "101" || word == "sam") return search::Layout::sam;
  throw InputError("--outfmt {}: the formats are 6 (table), 0 (pairwise) and 101 (SAM)",
                   excerpt(word));
}

search::TableHeader header_called(std::span<const std::string> words) {
  const std::string word = words.empty() ? "verbose" : words[0];
  if (words.size() <= 1 && word == "0") return search::TableHeader::none;
  if (words.size() <= 1 && word == "simple") return search::TableHeader::names;
  if (words.size() <= 1 && word == "verbose") return search::TableHeader::comments;
  throw InputError("--header {}: expected 0, simple or verbose", excerpt(words.back()));
}

}  // namespace

void SearchFlags::declare(Options& options) {
  options.let_last_value_win();
  declare_files(options);
  diamond_.declare_for_search(options);
  options.group("Modes, other than the default");
  for (ModeFlag& flag : modes_) {
    if (flag.help == nullptr) options.unlisted_group();
    options.flag(flag.name, flag.given, flag.help == nullptr ? "" : flag.help);
  }
  declare_limits(options);
  declare_scoring(options);
  declare_output(options);
  declare_translation(options);
}

void SearchFlags::declare_files(Options& options) {
  options.text("db,d", "DB", search_.database, "a database from tercet makedb, or FASTA");
  options.texts("query,q", "FILE", search_.queries,
                "FASTA or FASTQ, plain or compressed; may be repeated (default: standard input)");
  options.text("out,o", "FILE", search_.output, "the hits (default: standard output)");
  options.text("tmpdir,t", "DIR", search_.scratch_folder,
               "for a FASTA database and for SAM records (default: the output's folder)");
  options.size(
      "memory-limit,M", "SIZE", memory_limit_,
      "memory a rank, mapped pages included, as 8G (default: the rank's share of the job's)");
}

void SearchFlags::declare_limits(Options& options) {
  search::Filters& filters = search_.filters;
  options.group("Which hits");
  options.real("evalue,e", "E", search_.max_evalue, 0, largest_real,
               "the largest e-value (default: 0.001)");
  options.real("min-score", "BITS", least_bit_score_, 0, largest_real,
               "the least bit score, in place of --evalue");
  options.integer("max-target-seqs,k", "N", search_.max_targets, 0, largest_count,
                  "subjects a query, or a range of a long DNA query; 0 for all (default: 25)");
  options.real("top", "PERCENT", top_percent_, 0, 100,
               "all subjects this near the query's best bit score, in place of -k");
  options.integer(
      "max-hsps", "N", search_.max_hsps, 0, largest_count,
      "alignments a subject; 0 for all (default: 1, for each range of a long DNA query)");
  options.real("id", "PERCENT", filters.identity, 0, 100, "the least identity");
  options.real("query-cover", "PERCENT", filters.query_cover, 0, 100,
               "the least share of the query in an alignment");
  options.real("subject-cover", "PERCENT", filters.subject_cover, 0, 100,
               "the least share of the subject in an alignment");
  options.flag("no-self-hits", filters.drops_self_hits,
               "leave out a subject with the query's title and residues");
}

void SearchFlags::declare_scoring(Options& options) {
  options.group("Scoring");
  options.text("matrix", "NAME", search_.scoring.matrix,
               "BLOSUM45, 50, 62, 80 or 90, or PAM30, 70 or 250 (default: BLOSUM62)");
  options.integer("gapopen", "N", search_.scoring.gap_open, 0, largest_count,
                  "the cost of a gap (default: BLAST's for the matrix)");
  options.integer("gapextend", "N", search_.scoring.gap_extend, 0, largest_count,
                  "the cost of each of its residues");
  options.choice<bool>("comp-based-stats", search_.corrects_composition,
                       {{"0", false}, {"1", true}},
                       "correct scores for the query's composition (default: 1)");
  options.choice<bool>("masking", search_.masks_queries,
                       {{"0", false}, {"none", false}, {"1", true}, {"tantan", true}},
                       "keep seeds out of the queries' repeats (default: 1)");
  options.size("dbsize", "N", search_.database_size,
               "residues in the database, for e-values (default: the true number)");
}

void SearchFlags::declare_output(Options& options) {
  using search::Compression;
  options.group("Output");
  options.texts("outfmt,f", "6 FIELD...|0|101", format_,
                "a table, BLAST's pairwise report or SAM (default: BLAST's twelve columns)");
  options.optional_texts(
      "header", "", header_,
      "start the table with comment lines; --header simple, with its columns' names");
  options.choice<std::optional<bool>>("unal", search_.lists_unaligned, {{"0", false}, {"1", true}},
                                      "list the queries with no hits (default: except in a table)");
  options.text("un", "FILE", search_.unaligned_output, "write the queries with no hits as FASTA");
  options.text("al", "FILE", search_.aligned_output, "write the queries with hits as FASTA");
  options.choice<Compression>(
      "compress", search_.compression,
      {{"0", Compression::none}, {"1", Compression::gzip}, {"zstd", Compression::zstd}},
      "compress the hits, 1 with gzip, and add .gz or .zst to their file's name");
  options.unlisted_group();
  for (const char* name : {"unfmt", "alfmt"}) {
    options.value(name, "fasta", "", [](const std::string& format) {
      if (format != "fasta") throw InputError("only fasta is supported, as qualities are not kept");
    });
  }
}

/// Pipelines pass these to blastp too.
void SearchFlags::declare_translation(Options& options) {
  using search::Strand;
  search_.molecule == search::Molecule::dna ? options.group("Translation")
                                            : options.unlisted_group();
  options.integer("query-gencode", "N", search_.genetic_code, 1, 33,
                  "NCBI's number of the genetic code (default: 1)");
  options.choice<Strand>("strand", search_.strand,
                         {{"both", Strand::both}, {"plus", Strand::plus}, {"minus", Strand::minus}},
                         "the strands to translate (default: both)");
}

void SearchFlags::validate(const Options& options) {
  diamond_.validate(options);
  options.require("db");
  search_.database = diamond_.database_to_read(search_.database);
  if (search_.queries.empty()) search_.queries = {"-"};
  if (search_.database == "-" && std::ranges::count(search_.queries, "-") > 0)
    throw InputError("--db and --query cannot both be standard input");
  search::GeneticCode::check_number(search_.genetic_code);
  settle_mode();
  settle_limits(options);
  settle_format();
  settle_output(options);
}

void SearchFlags::settle_mode() {
  if (std::ranges::count(modes_, true, &ModeFlag::given) > 1)
    throw InputError("choose one of --fast, --sensitive, --very-sensitive and --exact");
  for (const ModeFlag& flag : modes_) {
    if (flag.given) search_.mode = flag.mode;
  }
}

void SearchFlags::settle_limits(const Options& options) {
  if (options.given("top")) search_.top_percent = top_percent_;
  if (least_bit_score_ > 0) search_.least_bit_score = least_bit_score_;
  if (!diamond_.stands_in()) return;
  search_.limits_each_range = false;
  search_.max_hsps = search_.max_hsps.value_or(1);
}

void SearchFlags::settle_format() {
  const std::vector<std::string> words = words_of_format(format_);
  if (words.empty()) return;
  search_.layout = layout_called(words[0]);
  search_.fields.assign(words.begin() + 1, words.end());
  if (search_.layout != search::Layout::table && !search_.fields.empty())
    throw InputError("--outfmt {}: only format 6 takes fields", words[0]);
  if (diamond_.stands_in())
    std::ranges::replace(search_.fields, std::string("qseq"), std::string("qseq_forward"));
  search::parse_fields(search_.fields);
}

void SearchFlags::settle_output(const Options& options) {
  if (options.given("header")) search_.header = header_called(header_);
  if (search_.header != search::TableHeader::none && search_.layout != search::Layout::table)
    throw InputError("--header: only --outfmt 6 takes one");
  std::string& output = search_.output;
  if (search_.compression == search::Compression::none || output == "-" ||
      output.starts_with("/dev/"))
    return;
  const std::string_view ending = search_.compression == search::Compression::gzip ? ".gz" : ".zst";
  if (!output.ends_with(ending)) output += ending;
}

}  // namespace tercet::cli
