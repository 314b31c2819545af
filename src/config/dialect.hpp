#pragma once

#include <string>
#include <string_view>

#include "config/configuration.hpp"

namespace interlock::config {

// What is particular to one family of command lines. Patterns are for a command without its `no`.
struct Dialect {
  Patterns noise;      // Shown or typed with a configuration, but no part of it.
  Patterns sections;   // Open a section, even an empty one.
  Patterns permanent;  // Cannot be removed. Such a section is emptied instead.
  Patterns single;     // Settings with one value, which a new line replaces in place.
  Patterns numbered;   // Entries that are removed before another takes their number.
  Patterns drain;      // Lines that say that the device is drained, which no template owns.

  // Reads a rendered template, and spells its lines as the device would show them where that is known.
  Configuration (*read_template)(std::string_view text, const Dialect& dialect);

  bool opens_section(std::string_view line) const;
  bool is_permanent(std::string_view line) const { return permanent.match(command_of(line)); }
  bool is_drain(std::string_view line) const { return drain.match(words_of(text_of(line))); }

  // Equal for lines that cannot be in one configuration together.
  std::string key(std::string_view line) const;
};

const Dialect& frr_dialect();

// Cisco IOS, and the many that follow it: sections by indentation, removal by `no`.
const Dialect& ios_dialect();

}  // namespace interlock::config
