#pragma once

#include <string>
#include <vector>

#include "p4/run/switch.hpp"

namespace interlock::p4 {

// Changes a switch as an operator would: by names, which may lack their leading parts, and values as text.
// All members throw `input` errors that name the cause.
class ControlPlane {
 public:
  using Fields = std::vector<std::pair<std::string, std::string>>;

  // A value is a number, an address or, in a key, also 0x12**, V&&&MASK, V/PREFIX or LOW..HIGH.
  // A comma stands for whichever of these signs suits the key.
  struct Rule {
    std::string table, action;
    Fields key, arguments;
    std::int64_t priority = 0;  // The largest wins.
    bool is_default = false;
  };

  explicit ControlPlane(Switch& target) : switch_(target) {}

  void add(const Rule& rule);

  // One line of an STF file, other than `packet` and `expect`.
  void command(std::string_view line);

  // A whole file of entries: such lines, or the JSON of the P4 tutorials.
  void load(std::string_view text, std::string_view file);

 private:
  using Words = std::vector<std::string>;

  const Instance& instance(std::string_view name, std::string_view kind) const;
  void rule_command(const Words& words);
  bool replication_command(const Words& words);
  bool state_command(const Words& words);
  void load_json(const Json& document);

  Switch& switch_;
  std::vector<std::vector<Replica>> nodes_;
  std::map<std::int64_t, std::int64_t> mirrored_groups_;  // By session.
};

// The pattern that `text` stands for in a key of this type.
Pattern parse_pattern(std::string_view text, const Type& type);
Integer parse_value(std::string_view text, const Type& type);
std::int64_t parse_count(std::string_view text);

// Calls `visit` with the number and the text of each line that is not blank, less its comment. Puts the file
// and the line before the message of an `input` error.
void for_each_command(std::string_view text, std::string_view file,
                      const std::function<void(std::size_t, std::string_view)>& visit);

}  // namespace interlock::p4
