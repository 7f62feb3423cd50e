#include "model/study/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "core/output.hpp"
#include "model/study/plot.hpp"

namespace tercet::model {
namespace {

std::string counted(std::int64_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

class Plots {
 public:
  Plots(const Study& study, const Results& results) : study_(study), results_(results) {}

  std::string time() const {
    return svg_of(lines("Seconds", !study_.weak, [](const Result& row) {
      return Mark{row.units, row.runs.median.seconds, row.runs.least_seconds,
                  row.runs.most_seconds};
    }));
  }

  std::string speed_up() const {
    LinePlot plot =
        lines(study_.weak ? "Scaled speed-up" : "Speed-up", true, [](const Result& row) {
          return Mark{row.units, row.speed_up};
        });
    add_ideal(plot, [](const Result& first, double units) {
      return first.speed_up * units / first.units;
    });
    return svg_of(plot);
  }

  std::string efficiency() const {
    LinePlot plot = lines("Efficiency, %", false, [](const Result& row) {
      return row.efficiency ? std::optional(Mark{row.units, 100 * *row.efficiency}) : std::nullopt;
    });
    add_ideal(plot, [](const Result&, double) { return 100.0; });
    return svg_of(plot);
  }

  std::string stages() const {
    BarPlot plot{titled("Share of time by stage"), results_.main_stages()};
    for (const Result& row : results_.rows) {
      const RunRecord& run = row.runs.median;
      Bar bar{name_of(row.point, true), {}, fmt::format("{:.3g} s", run.seconds)};
      double rest = 1;
      for (const std::string& stage : plot.parts) {
        const double share = stage == "other" ? rest : value_of(run.stages, stage) / run.seconds;
        rest -= bar.shares.emplace_back(std::min(share, rest));
      }
      plot.bars.push_back(std::move(bar));
    }
    return svg_of(plot);
  }

 private:
  std::string titled(const std::string& name) const {
    return fmt::format("{}: {}{}", study_.commands.back()[0], name,
                       results_.simulated ? " (simulated)" : "");
  }

  /// By what varies in the study: all of it, or all but what runs along a line.
  std::string name_of(const Point& point, bool whole) const {
    const bool many_ranks = study_.ranks.size() > 1;
    Words parts;
    if (study_.sizes.size() > 1) parts.push_back(fmt::format("size {}", point.base_size));
    if (many_ranks && whole) parts.push_back(counted(point.ranks, "rank"));
    if (study_.threads.size() > 1 && (whole || many_ranks))
      parts.push_back(counted(point.threads, "thread"));
    if (study_.gpus.size() > 1 && (whole || !results_.counts_gpus))
      parts.push_back(counted(point.gpus, "GPU"));
    return parts.empty() ? (results_.simulated ? "simulated" : "measured")
                         : fmt::to_string(fmt::join(parts, ", "));
  }

  LinePlot lines(const std::string& name, bool logarithmic,
                 const std::function<std::optional<Mark>(const Result&)>& mark_of) const {
    LinePlot plot{titled(name), results_.counts_gpus ? "GPUs a node" : "cores (ranks x threads)",
                  logarithmic};
    for (const Result& row : results_.rows) {
      const std::string line = name_of(row.point, false);
      if (plot.lines.empty() || plot.lines.back().name != line) plot.lines.push_back({line, {}});
      if (const auto mark = mark_of(row)) plot.lines.back().marks.push_back(*mark);
    }
    return plot;
  }

  void add_ideal(LinePlot& plot, double (*ideal)(const Result& first, double units)) const {
    const auto first =
        std::ranges::find_if(results_.rows, [](const Result& row) { return row.units > 0; });
    if (first == results_.rows.end()) return;
    const double most = std::ranges::max_element(results_.rows, {}, &Result::units)->units;
    plot.lines.insert(plot.lines.begin(),
                      {"ideal",
                       {{first->units, ideal(*first, first->units)}, {most, ideal(*first, most)}},
                       true});
  }

  const Study& study_;
  const Results& results_;
};

/// As one would type it to a shell.
std::string command_line(const Words& words) {
  std::string line = "tercet";
  for (const std::string& word : words) {
    const bool is_plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
      return std::isalnum(letter) != 0 ||
             std::string_view("-_./{}=").find(letter) != std::string_view::npos;
    });
    std::string inside;
    for (const char letter : word) inside += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += is_plain ? ' ' + word : " '" + inside + '\'';
  }
  return line;
}

std::string html_table(const Table& table) {
  std::string html = "<table>\n";
  for (const Words& line : table) {
    html += "<tr>";
    for (const std::string& cell : line) {
      html += fmt::format("<{0}>{1}</{0}>", &line == table.data() ? "th" : "td", escaped(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table>";
}

constexpr const char* page_template = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>
body {{ font: 15px/1.45 sans-serif; color: #222; background: #fff; max-width: 1000px; margin: 2em auto; padding: 0 1em }}
pre {{ background: #f4f4f4; padding: .7em; white-space: pre-wrap; overflow-wrap: anywhere }}
svg {{ max-width: 100%; height: auto; vertical-align: top; margin: .5em 0 }}
div {{ overflow-x: auto }}
table {{ border-collapse: collapse; width: 100% }}
th, td {{ text-align: right; padding: .25em .6em; border-bottom: 1px solid #ddd }}
td {{ white-space: nowrap }}
</style>
<h1>{0}</h1>
<pre>{1}</pre>
<p>{2}Times are medians, with bars from the least to the most. Speed-up{3} is over the first row of
each size. Stages are those of the first rank's main thread.</p>
{4}<div>{5}</div>
</html>
)";

void write_file(const std::filesystem::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace

void write_results(const Study& study, const Results& results) {
  write_file(study.folder / "study.csv", csv_of(results));
  const Plots plots(study, results);
  std::string pictures;
  for (const auto& [name, svg] : {std::pair{"time.svg", plots.time()},
                                  {"speed-up.svg", plots.speed_up()},
                                  {"efficiency.svg", plots.efficiency()},
                                  {"stages.svg", plots.stages()}}) {
    write_file(study.folder / name, svg);
    pictures += svg;
  }
  std::string commands;
  for (const Words& command : study.commands) commands += command_line(command) + '\n';
  const std::string title =
      fmt::format("{} scaling of tercet {}{}", study.weak ? "Weak" : "Strong",
                  study.commands.back()[0], results.simulated ? ", simulated" : "");
  write_file(study.folder / "study.html",
             fmt::format(page_template, escaped(title), escaped(commands),
                         results.simulated
                             ? "<b>The ranks and times are SimGrid's, not a real cluster's.</b> "
                             : "",
                         study.weak ? ", of work done in a second," : "", pictures,
                         html_table(table_of(results))));
}

}  // namespace tercet::model
