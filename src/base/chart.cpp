#include "base/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace interlock {
namespace {

constexpr int kWidth = 800, kHeight = 440;
constexpr int kLeft = 80, kRight = 620, kTop = 44, kBottom = 384;

// Maps an axis onto pixels, between round ticks.
class Scale {
 public:
  Scale(const Chart::Axis& axis, double highest, int from, int to) : axis_(axis), from_(from), to_(to) {
    if (highest <= axis.floor) highest = axis.floor + 1;
    const double decade = std::pow(10, std::floor(std::log10(highest / 6)));
    const double step = decade * (highest <= 6 * decade    ? 1
                                  : highest <= 12 * decade ? 2
                                  : highest <= 30 * decade ? 5
                                                           : 10);
    for (int i = 0; ticks.empty() || ticks.back() < highest * (1 - 1e-9); ++i) {
      ticks.push_back(axis.logarithmic ? axis.floor * std::pow(10, i) : axis.floor + step * i);
    }
  }

  int operator()(double value) const {
    const auto warp = [&](double v) {
      return axis_.logarithmic ? std::log10(v / axis_.floor) : v - axis_.floor;
    };
    return from_ + static_cast<int>(
                       std::lround(warp(std::max(value, axis_.floor)) / warp(ticks.back()) * (to_ - from_)));
  }

  std::vector<double> ticks;

 private:
  const Chart::Axis& axis_;
  int from_, to_;
};

double highest_of(const Chart& chart, double Chart::Point::* coordinate) {
  double highest = 0;
  for (const Chart::Line& line : chart.lines) {
    for (const Chart::Point& point : line.points) highest = std::max(highest, point.*coordinate);
  }
  return highest;
}

// All the points in one column of pixels become one stroke, so the file's size does not grow with theirs.
std::string steps_path(const std::vector<Chart::Point>& points, const Scale& x, const Scale& y) {
  std::string path;
  for (auto point = points.begin(); point != points.end();) {
    const int column = x(point->x);
    int last = y(point->y), top = last, bottom = last;
    path += path.empty() ? fmt::format("M{} {}", column, last) : fmt::format("H{}", column);
    for (; point != points.end() && x(point->x) == column; ++point) {
      last = y(point->y);
      top = std::min(top, last);
      bottom = std::max(bottom, last);
    }
    path += top == bottom ? fmt::format("V{}", last) : fmt::format("V{}V{}V{}", bottom, top, last);
  }
  return path;
}

std::string svg_escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const bool markup = c == '<' || c == '>' || c == '&' || c == '\'';
    out += markup ? fmt::format("&#{};", int{c}) : std::string(1, c >= 0 && c < ' ' ? ' ' : c);
  }
  return out;
}

std::string svg_text(int x, int y, std::string_view anchor, std::string_view text,
                     std::string_view more = "") {
  return fmt::format("<text x='{}' y='{}' text-anchor='{}' {}>{}</text>\n", x, y, anchor, more,
                     svg_escaped(text));
}

}  // namespace

std::string to_svg(const Chart& chart) {
  const Scale x(chart.x, highest_of(chart, &Chart::Point::x), kLeft, kRight);
  const Scale y(chart.y, highest_of(chart, &Chart::Point::y), kBottom, kTop);
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='13'>\n<title>{2}</title>\n<rect width='{0}' height='{1}' "
      "fill='white'/>\n",
      kWidth, kHeight, svg_escaped(chart.title));
  for (const double tick : x.ticks) {
    svg += fmt::format("<path d='M{} {}V{}' stroke='#ddd'/>\n", x(tick), kTop, kBottom);
    svg += svg_text(x(tick), kBottom + 18, "middle", fmt::format("{:g}", tick));
  }
  for (const double tick : y.ticks) {
    svg += fmt::format("<path d='M{} {}H{}' stroke='#ddd'/>\n", kLeft, y(tick), kRight);
    svg += svg_text(kLeft - 8, y(tick) + 4, "end", fmt::format("{:g}", tick));
  }
  svg += svg_text((kLeft + kRight) / 2, 26, "middle", chart.title, "font-size='16'");
  svg += svg_text((kLeft + kRight) / 2, kHeight - 14, "middle", chart.x.label);
  svg += svg_text(-(kTop + kBottom) / 2, 20, "middle", chart.y.label, "transform='rotate(-90)'");
  int legend = kTop + 10;
  for (const Chart::Line& line : chart.lines) {
    svg += fmt::format("<path d='M{} {}h28{}' fill='none' stroke='{}' stroke-width='{}'{}/>\n", kRight + 16,
                       legend, steps_path(line.points, x, y), svg_escaped(line.colour),
                       line.dashed ? 2.5 : 1.5, line.dashed ? " stroke-dasharray='4 5'" : "");
    svg += svg_text(kRight + 52, legend + 4, "start", line.label);
    legend += 22;
  }
  return svg + "</svg>\n";
}

}  // namespace interlock
