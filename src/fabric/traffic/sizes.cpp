#include "fabric/traffic/sizes.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "fabric/quantity.hpp"

namespace interlock::fabric {

Sizes Sizes::read(std::string_view text, std::string_view file) {
  Sizes sizes(0);
  std::vector<Point>& points = sizes.points_;
  points.clear();
  text = utf8_text(text, file);
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const auto cells = pieces_of(line.substr(0, line.find('#')), " \t,;|%\"");
    if (cells.empty() || (points.empty() && !number_in(cells[0]))) continue;  // A title or a header.
    const std::string where = fmt::format("{}:{}", file, number);
    if (cells.size() != 2)
      reject("{}: expected a size in bytes and its cumulative share, as in `10000 0.15`", where);
    const Point point = {read_number(cells[0], where + ": the size"),
                         read_number(cells[1], where + ": the share")};
    require_within(point.bytes, 0, 1e11, where + ": the size");
    if (!points.empty() && (point.bytes < points.back().bytes || point.share < points.back().share)) {
      reject("{}: sizes and their cumulative shares must not fall", where);
    }
    points.push_back(point);
  }
  const double whole = points.empty() ? 0 : points.back().share;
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
