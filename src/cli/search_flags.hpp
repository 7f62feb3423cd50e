#pragma once

#include <array>

#include "cli/diamond.hpp"
#include "cli/options.hpp"
#include "search/options.hpp"

namespace tercet::cli {

/// The flags of blastx and blastp, which are DIAMOND's wherever it has one.
class SearchFlags {
 public:
  SearchFlags(search::SearchOptions& search, std::uint64_t& memory_limit)
      : search_(search), memory_limit_(memory_limit) {}

  void declare(Options& options);
  /// Completes the search's options.
  void validate(const Options& options);

 private:
  struct ModeFlag {
    const char* name;
    search::Mode mode;
    const char* help;  // none for DIAMOND's further modes, which get our nearest
    bool given = false;
  };

  void declare_files(Options& options);
  void declare_limits(Options& options);
  void declare_scoring(Options& options);
  void declare_output(Options& options);
  void declare_translation(Options& options);
  void settle_mode();
  void settle_limits(const Options& options);
  void settle_format();
  void settle_output(const Options& options);

  search::SearchOptions& search_;
  std::uint64_t& memory_limit_;
  DiamondFlags diamond_;
  double top_percent_ = 0;
  double least_bit_score_ = 0;
  std::vector<std::string> format_;
  std::vector<std::string> header_;
  std::array<ModeFlag, 9> modes_{
      {{"fast", search::Mode::fast, "close homologues"},
       {"sensitive", search::Mode::sensitive, "distant homologues"},
       {"very-sensitive", search::Mode::very_sensitive, "nearly all that BLAST finds"},
       {"exact", search::Mode::exact, "Smith-Waterman against every subject"},
       {"faster", search::Mode::fast, nullptr},
       {"mid-sensitive", search::Mode::sensitive, nullptr},
       {"more-sensitive", search::Mode::sensitive, nullptr},
       {"ultra-sensitive", search::Mode::very_sensitive, nullptr},
       {"swipe", search::Mode::exact, nullptr}}};
};

}  // namespace tercet::cli
