#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tercet::model {

struct Mark {
  double x;
  double y;
  double low = y;  // the ends of its error bar
  double high = y;
};

struct Line {
  std::string name;
  std::vector<Mark> marks;
  bool is_guide = false;  // dashed and grey, as for the ideal
};

/// The x axis is logarithmic, with a place for 0 at its left.
struct LinePlot {
  std::string title;
  std::string x_name;
  bool logarithmic_y;
  std::vector<Line> lines = {};
};

struct Bar {
  std::string name;
  std::vector<double> shares;  // one for each part; they add up to 1
  std::string note;
};

struct BarPlot {
  std::string title;
  std::vector<std::string> parts;
  std::vector<Bar> bars = {};
};

std::string svg_of(const LinePlot& plot);
std::string svg_of(const BarPlot& plot);

/// Text for HTML or SVG.
std::string escaped(std::string_view text);

}  // namespace tercet::model
