#pragma once

#include <string_view>
#include <vector>

#include "fabric/random.hpp"

namespace interlock::fabric {

// A distribution of flow sizes, linear between the points of its cumulative curve.
class Sizes {
 public:
  explicit Sizes(std::int64_t bytes) : points_{{static_cast<double>(bytes), 1}} {}

  // Each line has a size in bytes and its cumulative share, which ends at 1 or at 100.
  static Sizes read(std::string_view text, std::string_view file);

  std::int64_t draw(Random& random) const;

 private:
  struct Point {
    double bytes;
    double share;
  };

  std::vector<Point> points_;
};

}  // namespace interlock::fabric
