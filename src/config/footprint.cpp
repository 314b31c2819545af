#include "config/footprint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "remote/secrets.hpp"
#include "remote/text.hpp"

namespace interlock::config {
namespace {

// A device that rewords a line keeps at least this of it.
Line stem_of(const Line& line) {
  Words command = command_of(line);
  command.resize(command.size() > 2 ? 2 : 1);
  return line_in(section_of(line), joined(command));
}

// Enough to tell a secret's line from the few others that have changed, and too little to guess the secret.
constexpr std::size_t kDigitsOfSecret = 4;

std::string digits_of(const Line& line) { return fmt::format("{:016x}", checksum(line)); }

bool spells(std::string_view command, const Line& line) {
  const Words typed = command_of(command);
  const Words shown = command_of(line);
  const auto shortens = [](std::string_view start, std::string_view word) { return word.starts_with(start); };
  return !typed.empty() && std::ranges::mismatch(typed, shown, shortens).in1 == typed.end();
}

}  // namespace

std::vector<Line> differing_lines(const Configuration& one, const Configuration& other) {
  std::vector<Line> lines;
  const auto differs = [&](const Line& line) { return one.has(line) != other.has(line); };
  std::ranges::copy_if(one.lines(), std::back_inserter(lines), differs);
  std::ranges::copy_if(other.lines(), std::back_inserter(lines), differs);
  return lines;
}

Json footprint(const Configuration& before, const Configuration& after, const Pushed::Mask& mask) {
  Json checksums = Json::array();
  for (const Line& line : differing_lines(before, after))
    checksums.push_back(digits_of(line).substr(0, mask(line) == line ? std::string::npos : kDigitsOfSecret));
  return checksums;
}

LineTest in_footprint(const Json& footprint) {
  return [known = footprint.get<LineSet>()](const Line& line) {
    const std::string digits = digits_of(line);
    return known.contains(digits) || known.contains(digits.substr(0, kDigitsOfSecret));
  };
}

LineTest held_secret(const Json& footprint) {
  return [known = footprint.get<LineSet>()](const Line& line) {
    return known.contains(digits_of(line).substr(0, kDigitsOfSecret));
  };
}

LineTest is_spelt_by(std::string_view commands, const Configuration& before, const Configuration& running,
                     const Dialect& dialect) {
  std::vector<std::string> typed;
  for (const std::string_view command : remote::split(commands, "\n"))
    typed.push_back(joined(words_of(command.substr(0, command.find(remote::kMask)))));
  LineSet keys;  // A line that was replaced has the key of the one that replaced it.
  for (const Line& line : differing_lines(before, running)) {
    const std::string_view section = section_of(line);
    if ((!section.empty() && keys.contains(dialect.key(section))) ||
        std::ranges::any_of(typed, [&](const std::string& command) { return spells(command, line); })) {
      keys.insert(dialect.key(line));
    }
  }
  return [keys = std::move(keys), &dialect](const Line& line) { return keys.contains(dialect.key(line)); };
}

LineTest in_reach_of(const std::vector<Line>& planned, const Configuration& now) {
  Configuration lines;
  LineSet stems;
  for (const Line& line : planned) {
    lines.add(line);
    if (!now.has(line)) stems.insert(stem_of(line));
  }
  return [lines = std::move(lines), stems = std::move(stems)](const Line& line) {
    return lines.has(line) || stems.contains(stem_of(line));
  };
}

Configuration without_write(const Configuration& now, const Configuration& before, const LineTest& concerned,
                            const Dialect& dialect) {
  Configuration wanted;
  for (const Line& line : before.lines()) {
    if (now.has(line) || concerned(line)) wanted.add(line);
  }
  const auto present = [&](const Line& line) { return now.has(line); };
  const auto unwanted = [&](const Line& line) { return !before.has(line) && concerned(line); };
  return make_edit(now, wanted, present, unwanted, dialect).applied_to(now);
}

}  // namespace interlock::config
