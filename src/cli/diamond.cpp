#include "cli/diamond.hpp"

#include <filesystem>

namespace tercet::cli {
namespace {

constexpr std::string_view stand_in_flag = "--as-diamond";
constexpr std::string_view database_ending = ".dmnd";

/// They tune DIAMOND's use of time and memory, or its messages.
constexpr const char* needless_search_flags[] = {"algo",         "bin",
                                                 "block-size,b", "index-chunks,c",
                                                 "iterate",      "file-buffer-size",
                                                 "no-unlink",    "parallel-tmpdir",
                                                 "salltitles",   "sallseqid"};

struct Unsupported {
  const char* cause;
  std::vector<const char*> flags;
};

const std::vector<Unsupported>& unsupported_flags() {
  static const std::vector<Unsupported> all{
      {"alignments across frameshifts are not supported; a long DNA query gets a hit for each "
       "frame, and is culled by range by default",
       {"frameshift,F", "long-reads", "range-culling", "range-cover"}},
      {"a tercet database holds no taxonomy",
       {"taxonmap", "taxonnodes", "taxonnames", "taxonlist", "taxon-exclude", "taxon-k"}},
      {"make a database of the wanted sequences instead", {"seqidlist", "skip-missing-seqids"}},
      {"only the matrices of --matrix have e-values", {"custom-matrix"}},
      {"use --id", {"approx-id"}},
      {"DAA files are not supported", {"daa,a"}},
      {"run tercet under mpirun or srun, with --checkpoint to resume",
       {"multiprocessing", "mp-init", "mp-recover", "mp-query-chunk"}},
      {"it sets a stage that only DIAMOND has; choose a mode such as --sensitive instead",
       {"global-ranking,g", "ext", "min-orf,l", "shapes,s", "shape-mask", "xdrop,x", "band", "id2",
        "seed-cut", "freq-masking", "freq-sd", "motif-masking", "soft-masking", "no-ranking",
        "gapped-filter-evalue", "culling-overlap", "target-indexed"}}};
  return all;
}

}  // namespace

std::vector<std::string> arguments_meant(std::string_view program, std::vector<std::string> given) {
  if (std::filesystem::path(program).filename() == "diamond" && !given.empty())
    given.insert(given.end(), {std::string(stand_in_flag), "--no-mpi"});
  return given;
}

std::string version_line(std::span<const std::string> arguments) {
  return std::ranges::find(arguments, stand_in_flag) == arguments.end()
             ? "tercet version " TERCET_VERSION "\n"
             : "diamond version 2.1.3 (tercet " TERCET_VERSION ", standing in)\n";
}

void DiamondFlags::declare_common(Options& options) {
  options.flag("as-diamond", stands_in_,
               "follow DIAMOND where tercet differs (default under the name diamond)");
  options.unlisted_group();
  options.flag("no-auto-append", keeps_names_, "");
  for (const char* name : {"verbose,v", "log", "ignore-warnings"})
    options.optional_texts(name, "", unused_, "");
  for (const Unsupported& group : unsupported_flags()) {
    for (const char* name : group.flags) options.optional_texts(name, "", unused_, "");
  }
}

void DiamondFlags::declare_for_makedb(Options& options) {
  declare_common(options);
  options.optional_texts("tmpdir,t", "", unused_, "");
}

void DiamondFlags::declare_for_search(Options& options) {
  declare_common(options);
  for (const char* name : needless_search_flags) options.optional_texts(name, "", unused_, "");
}

void DiamondFlags::validate(const Options& options) const {
  for (const Unsupported& group : unsupported_flags()) {
    for (const std::string_view names : group.flags) {
      const std::string name(names.substr(0, names.find(',')));
      if (options.given(name.c_str())) throw InputError("--{}: {}", name, group.cause);
    }
  }
}

std::string DiamondFlags::database_to_write(const std::string& name) const {
  const bool appends = stands_in_ && !keeps_names_ && !name.ends_with(database_ending);
  return appends ? name + std::string(database_ending) : name;
}

std::string DiamondFlags::database_to_read(const std::string& name) const {
  const std::string longer = name + std::string(database_ending);
  std::error_code absent;
  const bool prefers_longer = stands_in_ || !std::filesystem::exists(name, absent);
  return prefers_longer && !keeps_names_ && std::filesystem::exists(longer, absent) ? longer : name;
}

}  // namespace tercet::cli
