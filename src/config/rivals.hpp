#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/dialect.hpp"

namespace interlock::config {

// Finds the lines of a configuration that cannot stand beside a given one. It looks only at lines that start
// like those asked about, so a small change to a large configuration is cheap. What it is given must outlive
// it.
class Rivals {
 public:
  Rivals(const Configuration& configuration, const Dialect& dialect)
      : configuration_(configuration), dialect_(dialect) {}

  // Never the line itself.
  std::vector<std::string_view> of(std::string_view line) const;

 private:
  const Configuration& configuration_;
  const Dialect& dialect_;
  mutable LineSet indexed_;  // The starts of lines that are in by_key_.
  mutable std::map<std::string, std::vector<std::string_view>> by_key_;
};

}  // namespace interlock::config
