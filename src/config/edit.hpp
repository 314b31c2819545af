#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/dialect.hpp"

namespace interlock::config {

// A change to a configuration.
struct Edit {
  std::vector<Line> removals;    // Each takes a command. They go first.
  std::vector<Line> additions;   // In the order of sending.
  LineSet gone;                  // The removals, and all that goes with them or that an addition replaces.
  std::vector<Line> casualties;  // Lines that go with a removal although nothing asked for that.

  bool empty() const { return removals.empty() && additions.empty(); }

  Configuration applied_to(const Configuration& running) const;
};

using LineTest = std::function<bool(const Line&)>;

// The edit that adds each wanted line that is not `present`, and removes each running line that is
// `unwanted` or in the way of an addition. The order of `running` does not affect it, so a predicted
// configuration gives the same edit as the real one.
Edit make_edit(const Configuration& running, const Configuration& wanted, const LineTest& present,
               const LineTest& unwanted, const Dialect& dialect);

// The edit that turns `running` into `target`.
Edit difference(const Configuration& running, const Configuration& target, const Dialect& dialect);

// The command that removes a line, if the device takes a line's whole text after `no`.
Line negation(const Line& line);

// The lines as commands for configuration mode, with the headers that enter their sections and the lines that
// leave them, indented as a configuration is.
std::vector<std::string> commands_for(const std::vector<Line>& lines, const Dialect& dialect);

}  // namespace interlock::config
