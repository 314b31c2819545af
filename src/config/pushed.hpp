#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "config/configuration.hpp"

namespace interlock::config {

// Sections that a template declares its own. Each is a path of headers, given by their first words.
struct Owned {
  std::vector<std::vector<std::string>> paths;

  bool covers(std::string_view line) const;
};

// What Interlock manages on a device: the note `pushed`.
struct Pushed {
  struct Entry {
    std::vector<Line> shown;  // How the device shows the line: in other words, or not at all for a default.
    bool ours = true;         // False if it was there before Interlock came, so is not Interlock's to remove.
  };

  std::map<Line, Entry, std::less<>> entries;  // By the template's line.
  Owned owned;
  std::string accepted;  // Stands for a difference from the template that a sync_from has accepted.

  using Mask = std::function<std::string(std::string_view)>;

  // In place of what `mask` hides, the note has a short check that is too weak to find the secret from.
  Json to_note(const Mask& mask) const;

  // A line that held a secret gets it back if one of the `known` configurations has that line.
  static Pushed from_note(const Json& note, const std::vector<const Configuration*>& known);

  // A note's lines for people, with nothing of their secrets.
  static std::vector<std::string> labels_in(const Json& note);
};

// Stable from one run to the next. Not for security.
std::uint64_t checksum(std::string_view text);

}  // namespace interlock::config
