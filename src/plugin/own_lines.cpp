#include "plugin/own_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "config/pushed.hpp"
#include "remote/text.hpp"

namespace interlock::plugin {
namespace {

using config::Configuration;
using config::Line;
using config::LineSet;
using config::Words;

// Enough to tell a secret's line from the few others that have changed, and too little to guess the secret.
constexpr std::size_t kDigitsOfSecret = 4;

std::string digits_of(const Line& line) { return fmt::format("{:016x}", config::checksum(line)); }

// Each comes after the headers of its sections.
std::vector<Line> differing_lines(const Configuration& one, const Configuration& other) {
  std::vector<Line> lines;
  const auto differs = [&](const Line& line) { return one.has(line) != other.has(line); };
  std::ranges::copy_if(one.lines(), std::back_inserter(lines), differs);
  std::ranges::copy_if(other.lines(), std::back_inserter(lines), differs);
  return lines;
}

bool spells(std::string_view command, const Line& line) {
  const Words typed = config::command_of(command);
  const Words shown = config::command_of(line);
  const auto shortens = [](std::string_view start, std::string_view word) { return word.starts_with(start); };
  return !typed.empty() && std::ranges::mismatch(typed, shown, shortens).in1 == typed.end();
}

}  // namespace

Json line_checksums(const config::Editor& editor, const Configuration& before, const Configuration& after) {
  editor.request().secrets.hide_referenced(editor.request().call.record.attributes);
  Json checksums = Json::array();
  for (const Line& line : differing_lines(before, after)) {
    checksums.push_back(
        digits_of(line).substr(0, editor.mask(line) == line ? std::string::npos : kDigitsOfSecret));
  }
  return checksums;
}

config::LineTest is_among(const Json& checksums) {
  return [known = checksums.get<LineSet>()](const Line& line) {
    const std::string digits = digits_of(line);
    return known.contains(digits) || known.contains(digits.substr(0, kDigitsOfSecret));
  };
}

config::LineTest is_spelt_by(std::string_view commands, const Configuration& before,
                             const Configuration& running, const config::Dialect& dialect) {
  std::vector<std::string> typed;
  for (const std::string_view command : remote::split(commands, "\n"))
    typed.push_back(config::joined(config::words_of(command.substr(0, command.find(remote::kMask)))));
  LineSet keys;  // A line that was replaced has the key of the one that replaced it.
  for (const Line& line : differing_lines(before, running)) {
    const std::string_view section = config::section_of(line);
    if ((!section.empty() && keys.contains(dialect.key(section))) ||
        std::ranges::any_of(typed, [&](const std::string& command) { return spells(command, line); })) {
      keys.insert(dialect.key(line));
    }
  }
  return [keys = std::move(keys), &dialect](const Line& line) { return keys.contains(dialect.key(line)); };
}

}  // namespace interlock::plugin
