#include "frr/removal.hpp"

#include <fmt/format.h>

#include <charconv>

#include "config/edit.hpp"
#include "remote/text.hpp"

namespace interlock::frr {
namespace {

using config::Line;

const config::Patterns kTakenWhole = {"ip|ipv6 route|address",
                                      "ip|ipv6 prefix-list * seq",
                                      "network * $",
                                      "route-map * permit|deny",
                                      "router bgp",
                                      "bgp graceful-shutdown",
                                      "neighbor * $"};
const config::Patterns kTakenBare = {"description", "neighbor * description|password"};

// The longest first.
std::vector<Line> candidates_for(const Line& line) {
  const config::Words command = config::command_of(line);
  if (config::is_negated(line) || kTakenWhole.match(command)) return {config::negation(line)};
  const auto negated = [&](std::span<const std::string_view> words) {
    return config::line_in(config::section_of(line), "no " + config::joined(words));
  };
  if (const auto name = kTakenBare.name(command)) return {negated(*name)};
  // Fewer words than these would remove more than the line.
  const std::size_t fewest = command[0] == "neighbor" ? 3 : config::section_of(line).empty() ? 2 : 1;
  std::vector<Line> candidates = {negated(command)};
  for (std::size_t count = command.size() - 1; count >= fewest; --count) {
    candidates.push_back(negated(std::span(command).first(count)));
  }
  return candidates;
}

std::set<std::size_t> refused_line_numbers(std::string_view answer) {
  std::set<std::size_t> numbers;
  for (const std::string_view line : remote::split(answer, "\n")) {
    std::size_t number = 0;
    if (line.starts_with("line ")) std::from_chars(line.data() + 5, line.data() + line.size(), number);
    numbers.insert(number);
  }
  return numbers;
}

}  // namespace

std::vector<Line> removal_commands(const std::vector<Line>& lines,
                                   const std::function<std::string(const std::string&)>& check) {
  std::vector<std::vector<Line>> candidates;
  std::vector<std::string> file;
  std::map<Line, std::size_t> line_numbers;
  for (const Line& line : lines) {
    if (candidates.emplace_back(candidates_for(line)).size() == 1) continue;
    for (const Line& candidate : candidates.back()) {
      // Its headers come again, since vtysh leaves a section when a command only fits outside it.
      for (const std::string_view part : remote::split(candidate, "\n")) file.emplace_back(part);
      line_numbers[candidate] = file.size();
    }
  }
  const auto refused = refused_line_numbers(file.empty() ? "" : check(fmt::to_string(fmt::join(file, "\n"))));
  std::vector<Line> commands;
  for (const auto& choices : candidates) {
    const auto taken = std::ranges::find_if(
        choices, [&](const Line& choice) { return !refused.contains(line_numbers[choice]); });
    commands.push_back(taken == choices.end() ? choices.front() : *taken);
  }
  return commands;
}

}  // namespace interlock::frr
