#pragma once

#include <string>
#include <vector>

namespace interlock {

// A line chart of values that are not negative.
struct Chart {
  struct Axis {
    std::string label;
    bool logarithmic = false;
    double floor = 0;  // Smaller values are drawn here. A power of ten if the axis is logarithmic.
  };

  struct Point {
    double x = 0;
    double y = 0;
  };

  // Drawn as steps: y holds until the next x.
  struct Line {
    std::string label;
    std::string colour;
    bool dashed = false;
    std::vector<Point> points;  // By x.
  };

  std::string title;
  Axis x;
  Axis y;
  std::vector<Line> lines;
};

std::string to_svg(const Chart& chart);

}  // namespace interlock
