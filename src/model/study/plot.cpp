#include "model/study/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace tercet::model {
namespace {

constexpr double plot_width = 480;
constexpr double line_height = 18;
constexpr double letter_width = 6.8;
constexpr const char* grey = "#999";

/// Okabe and Ito's, which colour-blind readers can tell apart.
const char* colour(std::size_t number) {
  constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#d55e00",
                               "#56b4e9", "#cc79a7", "#f0e442"};
  return colours[number % colours.size()];
}

std::string label(double x, double y, std::string_view text, const char* anchor) {
  return fmt::format(R"(<text x="{:.0f}" y="{:.0f}" text-anchor="{}">{}</text>)"
                     "\n",
                     x, y + 4, anchor, escaped(text));
}

std::string rule(double x1, double y1, double x2, double y2, const char* stroke) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>)"
                     "\n",
                     x1, y1, x2, y2, stroke);
}

std::string box(double x, double y, double width, double height, const char* fill) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)"
                     "\n",
                     x, y, width, height, fill);
}

using Legend = std::vector<std::pair<std::string, const char*>>;

/// Puts the title above `body`, and the legend from `y` down.
std::string framed(const std::string& title, std::string body, const Legend& legend, double y) {
  constexpr double margin = 16;
  double x = margin;
  for (const auto& [name, fill] : legend) {
    const double width = 28 + letter_width * name.size();
    if (x > margin && x + width > plot_width) {
      x = margin;
      y += line_height;
    }
    body += box(x, y - 5, 10, 10, fill) + label(x + 14, y, name, "start");
    x += width;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" )"
      R"(font-family="sans-serif" font-size="12" role="img"><title>{2}</title>)"
      "\n"
      R"(<rect width="100%" height="100%" fill="#fff"/>)"
      R"(<text x="{3}" y="20" font-size="14" font-weight="bold">{2}</text>)"
      "\n{4}</svg>\n",
      plot_width, y + line_height, escaped(title), margin, body);
}

/// Takes values to pixels.
struct Scale {
  double operator()(double value) const {
    const auto place = [&](double x) { return logarithmic ? std::log(std::max(x, least)) : x; };
    const double span = place(most) - place(least);
    return from + (to - from) * (span > 0 ? (place(value) - place(least)) / span : 0.5);
  }

  double least, most, from, to;
  bool logarithmic;
};

/// Round values that cover the range: 1, 2 and 5 of each decade, or even steps from 0.
std::vector<double> ticks_over(double least, double most, bool logarithmic) {
  const auto round_value = [](int number) {
    const int decade = static_cast<int>(std::floor(number / 3.0));
    return std::array{1, 2, 5}[number - 3 * decade] * std::pow(10.0, decade);
  };
  const auto number_below = [&](double value) {
    int number = -40;
    while (round_value(number + 1) <= value * 1.0001) ++number;
    return number;
  };
  std::vector<double> ticks;
  const double step = round_value(number_below(most / 3));
  for (int i = 0; ticks.size() < 2 || ticks.back() < most * 0.9999; ++i) {
    ticks.push_back(logarithmic ? round_value(number_below(least) + i) : i * step);
  }
  return ticks;
}

std::string drawn(const Line& line, const char* stroke, const Scale& x, const Scale& y) {
  std::string points;
  std::string marks;
  for (const Mark& mark : line.marks) {
    points += fmt::format("{:.1f},{:.1f} ", x(mark.x), y(mark.y));
    if (line.is_guide) continue;
    if (mark.low < mark.high)
      marks += rule(x(mark.x), y(mark.low), x(mark.x), y(mark.high), stroke);
    marks += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" fill="{}"><title>{:.4g}</title></circle>)"
        "\n",
        x(mark.x), y(mark.y), stroke, mark.y);
  }
  return fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"{}/>)"
                     "\n{}",
                     points, stroke, line.is_guide ? R"( stroke-dasharray="5 4")" : "", marks);
}

}  // namespace

std::string svg_of(const LinePlot& plot) {
  constexpr double left = 56, right = plot_width - 24, top = 40, bottom = 240;
  std::set<double> xs;
  std::set<double> ys;
  for (const Line& line : plot.lines) {
    for (const Mark& mark : line.marks) {
      xs.insert(mark.x);
      ys.insert({mark.low, mark.high});
    }
  }
  if (xs.empty()) return framed(plot.title, {}, {}, top);
  const std::vector<double> ticks = ticks_over(*ys.begin(), *ys.rbegin(), plot.logarithmic_y);
  const Scale x{std::max(*xs.begin(), 0.5), std::max(*xs.rbegin(), 0.5), left + 12, right - 12,
                true};
  const Scale y{ticks.front(), ticks.back(), bottom, top, plot.logarithmic_y};

  std::string body = label((left + right) / 2, bottom + 32, plot.x_name, "middle");
  for (const double tick : ticks) {
    body += rule(left, y(tick), right, y(tick), "#e4e4e4") +
            label(left - 6, y(tick), fmt::format("{:g}", tick), "end");
  }
  double free_from = 0;
  for (const double tick : xs) {
    if (x(tick) < free_from) continue;
    body += label(x(tick), bottom + 14, fmt::format("{}", tick), "middle");
    free_from = x(tick) + 4 * letter_width;
  }
  Legend legend;
  std::size_t coloured = 0;
  for (const Line& line : plot.lines) {
    legend.emplace_back(line.name, line.is_guide ? grey : colour(coloured++));
    body += drawn(line, legend.back().second, x, y);
  }
  return framed(plot.title, body, legend, bottom + 54);
}

std::string svg_of(const BarPlot& plot) {
  constexpr double right = plot_width - 72;
  Legend legend;
  for (const std::string& part : plot.parts) {
    legend.emplace_back(part, &part == &plot.parts.back() ? grey : colour(legend.size()));
  }
  double left = 0;
  for (const Bar& bar : plot.bars) left = std::max(left, 22 + letter_width * bar.name.size());
  std::string body;
  double y = 48;
  for (const Bar& bar : plot.bars) {
    body += label(left - 6, y, bar.name, "end") + label(right + 6, y, bar.note, "start");
    double x = left;
    for (std::size_t part = 0; part < bar.shares.size(); ++part) {
      const double width = (right - left) * bar.shares[part];
      if (width >= 0.1) body += box(x, y - 8, width, 16, legend[part].second);
      x += width;
    }
    y += line_height + 4;
  }
  return framed(plot.title, body, legend, y + 6);
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    safe += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return safe;
}

}  // namespace tercet::model
