#include "fabric/traffic/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <string>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "fabric/quantity.hpp"

namespace interlock::fabric {
namespace {

using Cells = std::vector<std::string>;

struct Columns {
  std::size_t size = 0, share = 1, count = 2;
  std::string unit;  // Of the sizes that have none of their own.
};

// A comma separates cells only where no stronger sign does, and a space only where no comma does.
Cells cells_in(std::string_view line) {
  std::string bare(trimmed(line.substr(0, line.find('#'))));
  std::erase_if(bare, [](char c) { return c == '"' || c == '%'; });
  const auto has = [&](const char* signs) { return bare.find_first_of(signs) != std::string::npos; };
  const auto cells = pieces_of(bare, has(";|\t") ? ";|\t" : has(",") ? "," : " ");
  return {cells.begin(), cells.end()};
}

std::string unit_in(const std::string& heading) {
  for (const std::string_view word : pieces_of(heading, " _-/()[]")) {
    for (const char* unit : {"kb", "kib", "mb", "mib", "gb", "gib"}) {
      if (word == unit) return unit;
    }
  }
  return "";
}

// The usual two, unless the headings name both.
Columns columns_named(const Cells& headings) {
  const auto column_with = [&](std::initializer_list<const char*> words) -> std::size_t {
    const auto has_word = [&](const std::string& heading) {
      return std::ranges::any_of(
          words, [&](const char* word) { return lower_case(heading).find(word) != std::string::npos; });
    };
    return std::ranges::find_if(headings, has_word) - headings.begin();
  };
  Columns columns = {column_with({"byte", "size"}), column_with({"share", "cdf", "cumul", "prob", "percent"}),
                     headings.size()};
  if (std::max(columns.size, columns.share) == columns.count || columns.size == columns.share) columns = {};
  columns.unit = unit_in(lower_case(
      headings.size() == columns.count ? headings[columns.size] : fmt::to_string(fmt::join(headings, " "))));
  return columns;
}

double size_in(const std::string& cell, const std::string& unit, const std::string& where) {
  if (number_in(cell) == 0.0) return 0;
  if (number_in(cell) >= 1.0 && number_in(cell) < 1000.0 && cell.size() > 4 && cell[cell.size() - 4] == '.' &&
      cell.find('e') == std::string::npos)
    reject("{}: the point in {} may mark thousands or a fraction; write whole bytes, without it", where,
           cell);
  return static_cast<double>(read_bytes(number_in(cell) ? cell + unit : cell, where + ": the size"));
}

// A share is at most 100, so a comma in it is a decimal one.
double share_in(std::string cell, const std::string& where) {
  std::ranges::replace(cell, ',', '.');
  return read_number(cell, where + ": the share");
}

}  // namespace

Sizes Sizes::read(std::string_view text, std::string_view file) {
  Sizes sizes(0);
  std::vector<Point>& points = sizes.points_;
  points.clear();
  text = utf8_text(text, file);
  Columns header;
  for (int number = 1; !text.empty(); ++number) {
    const Cells cells = cells_in(take_line(text));
    if (cells.empty()) continue;
    const Columns columns = cells.size() == header.count ? header : Columns();
    if (points.empty() && std::isdigit(static_cast<unsigned char>(cells[columns.size][0])) == 0) {
      header = columns_named(cells);  // Or it is a title.
      continue;
    }
    const std::string where = fmt::format("{}:{}", file, number);
    if (cells.size() != columns.count)
      reject("{}: expected a size in bytes and its cumulative share, as in `10000 0.15`", where);
    const Point point = {size_in(cells[columns.size], header.unit, where),
                         share_in(cells[columns.share], where)};
    if (!points.empty() && (point.bytes < points.back().bytes || point.share < points.back().share)) {
      reject("{}: sizes and their cumulative shares must not fall", where);
    }
    points.push_back(point);
  }
  if (points.empty()) reject("{}: no line has a size and its share, as in `10000 0.15`", file);
  const double whole = points.back().share;
  if (whole != 1 && whole != 100) reject("{}: the cumulative shares must end at 1 or at 100", file);
  for (Point& point : points) point.share /= whole;
  return sizes;
}

std::int64_t Sizes::draw(Random& random) const {
  const double share = random.fraction();
  const auto above = std::ranges::lower_bound(points_, share, {}, &Point::share);
  double bytes = above->bytes;
  if (above != points_.begin()) {
    const Point& below = above[-1];
    bytes = std::lerp(below.bytes, above->bytes, (share - below.share) / (above->share - below.share));
  }
  return std::max<std::int64_t>(1, std::llround(bytes));
}

}  // namespace interlock::fabric
