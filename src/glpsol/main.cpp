// tercet-glpsol: the LP engine behind the command line and the files of GLPK's glpsol.

#include "cli/options.hpp"
#include "core/machine.hpp"
#include "core/signals.hpp"
#include "glpsol/glpk_files.hpp"
#include "lp/read/read_problem.hpp"
#include "lp/solve.hpp"
#include "parallel/one_rank.hpp"
#include "parallel/resources.hpp"

namespace tercet::glpsol {
namespace {

struct GlpsolFlags {
  void declare(cli::Options& options) {
    options.positional(model);
    for (const char* format : {"lp", "cpxlp", "mps", "freemps"}) {
      options.flag(format, ignored, "accepted; the format is told from the content");
    }
    options.text("output,o", "FILE", printable, "write the solution as a table");
    options.text("write,w", "FILE", raw, "write the solution in GLPK's plain format");
    options.text("wglp", "FILE", glp, "write the model in GLPK's format");
    options.real("tmlim", "S", time_limit, 0, lp::infinity, "stop after this many seconds");
    options.flag("nomip", relax, "treat integer variables as continuous");
    options.flag("max", maximise, "maximise, whatever the file says");
    options.flag("min", minimise, "minimise, whatever the file says");
    options.flag("primal", primal, "use the primal simplex");
    options.flag("dual", dual, "use the dual simplex");
    options.flag("nopresol", no_presolve, "do not presolve");
    for (const char* name : {"simplex", "presol"}) options.flag(name, ignored, "the default");
    options.flag("version,v", version, "show the version");
    options.flag("help,h", help, "show this help");
  }

  std::string model;
  std::string printable;
  std::string raw;
  std::string glp;
  double time_limit = lp::infinity;
  bool relax = false;
  bool maximise = false;
  bool minimise = false;
  bool primal = false;
  bool dual = false;
  bool no_presolve = false;
  bool version = false;
  bool help = false;
  bool ignored = false;
};

/// Pyomo searches the log for these words.
std::string_view closing_line(lp::Status status) {
  if (status == lp::Status::optimal) return "OPTIMAL LP SOLUTION FOUND\n";
  if (status == lp::Status::infeasible) return "PROBLEM HAS NO PRIMAL FEASIBLE SOLUTION\n";
  if (status == lp::Status::unbounded) return "PROBLEM HAS NO DUAL FEASIBLE SOLUTION\n";
  return "TIME LIMIT EXCEEDED; SEARCH TERMINATED\n";
}

lp::SolveOptions solve_options(const GlpsolFlags& flags, int threads) {
  lp::SolveOptions options{{.threads = threads, .deadline = Deadline(flags.time_limit)},
                           !flags.no_presolve};
  if (flags.primal || flags.dual)
    options.simplex.method = flags.dual ? lp::Method::dual : lp::Method::primal;
  return options;
}

/// The time limit starts after the model is read, as glpsol's does: the files need its names.
void solve_model(const GlpsolFlags& flags, OutputFile& log) {
  if (flags.model.empty()) throw InputError("name a model file; see --help");
  if (flags.maximise && flags.minimise) throw InputError("give only one of --max and --min");
  std::vector<std::string> taken;
  const auto open = [&](std::optional<OutputFile>& file, const std::string& path) {
    if (path.empty()) return;
    file.emplace(path, std::span(&flags.model, 1)).claim_among(taken);
  };
  std::array<std::optional<OutputFile>, 3> files;
  auto& [printable, raw, glp] = files;
  open(printable, flags.printable);
  open(raw, flags.raw);
  open(glp, flags.glp);

  const auto alone = one_rank();
  const int threads = share_of_node(*alone).threads;
  start_threads(threads);
  lp::Problem problem = lp::read_problem(flags.model, {*alone, threads});
  if (!flags.relax) problem.require_continuous(flags.model, "--nomip");
  if (flags.maximise || flags.minimise)
    problem.set_sense(flags.maximise ? lp::Sense::maximise : lp::Sense::minimise);
  for (const std::string& note : problem.notes) log.write(note + '\n');
  const lp::Solution solution = solve(problem, solve_options(flags, threads), *alone).solution;

  log.write(closing_line(solution.status));
  if (printable) write_printable(problem, solution, *printable);
  // Pyomo, which alone asks for --wglp, takes glpsol's 'n' for unbounded; PuLP knows no 'i'.
  if (raw) write_raw(problem, solution, glp ? 'i' : 'n', *raw);
  if (glp) write_glp(problem, *glp);
  for (std::optional<OutputFile>& file : files) {
    if (file) file->flush();
  }
  for (std::optional<OutputFile>& file : files) {
    if (file) file->commit();
  }
}

void run_glpsol(const std::vector<std::string>& arguments) {
  GlpsolFlags flags;
  cli::Options options;
  flags.declare(options);
  options.parse(arguments);
  OutputFile log("-");
  // Callers take the first number for GLPK's version.
  log.write("GLPSOL 5.0 interface to tercet " TERCET_VERSION "\n");
  if (flags.help) log.write("\nUsage: tercet-glpsol [OPTION...] MODEL\n" + options.help());
  if (!flags.help && !flags.version) solve_model(flags, log);
  log.commit();
}

}  // namespace
}  // namespace tercet::glpsol

// NOLINTNEXTLINE(bugprone-exception-escape): see handle_uncaught()
int main(int count, char** words) {
  tercet::reserve_standard_streams();
  tercet::handle_signals();
  tercet::handle_uncaught("tercet-glpsol");
  tercet::glpsol::run_glpsol({words + 1, words + count});
}
