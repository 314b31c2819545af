#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "cli/outline.hpp"

namespace interlock::cli {
namespace {

std::string help_row(const std::string& label, std::string_view help) {
  constexpr std::size_t kLabelWidth = 26;
  if (label.size() <= kLabelWidth) return fmt::format("  {:<{}}  {}\n", label, kLabelWidth, help);
  return fmt::format("  {}\n{}", label, help_row("", help));
}

std::string help_section(std::string_view heading, const std::string& rows) {
  return rows.empty() ? "" : fmt::format("\n{}:\n{}", heading, rows);
}

// Levenshtein's distance.
std::size_t edits_between(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t best =
          std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

}  // namespace

std::string Outline::Option::label() const {
  const bool shows_value = positional() ? !choices.empty() : !value.empty();
  return fmt::format("{}{}", fmt::join(names, ","), shows_value ? " " + value : "");
}

std::string help_text(const Outline& command) {
  std::string arguments, options, commands, examples;
  for (const Outline::Option& option : command.options)
    (option.positional() ? arguments : options) += help_row(option.label(), option.help);
  for (const Outline& below : command.commands) commands += help_row(below.name, below.summary);
  for (const std::string& example : command.examples) examples += "  " + example + "\n";
  const bool is_root = command.name.find(' ') == std::string::npos;
  return fmt::format("{}{}\n\nUsage: {} {}\n{}{}{}{}\n{}\n", command.summary, is_root ? "" : ".",
                     command.name, command.usage, help_section("Commands", commands),
                     help_section("Arguments", arguments), help_section("Options", options),
                     help_section("Examples", examples),
                     is_root ? "`interlock COMMAND --help` describes a command, with examples."
                             : "`interlock --help` has the options of every command, such as -C and --json.");
}

std::string command_names(const Outline& command) {
  std::string names;
  for (const Outline& below : command.commands) names += (names.empty() ? "" : ", ") + below.name;
  return names;
}

std::string describe_unknown(const Outline& command, const std::string& word) {
  constexpr std::size_t kMostEdits = 2;
  const bool is_option = word.starts_with('-');
  if (!is_option && command.commands.empty()) return "one argument too many: " + word;
  std::vector<std::string> known;
  known.reserve(command.commands.size() + command.options.size());
  for (const Outline& below : command.commands) known.push_back(below.name);
  for (const Outline::Option& option : command.options) known.push_back(option.names.back());
  std::erase_if(known, [&](const std::string& name) {
    return name.starts_with('-') != is_option ||
           edits_between(word, name) > std::min(kMostEdits, word.size() / 2);
  });
  std::string fault = fmt::format("unknown {} {}", is_option ? "option" : "command", word);
  if (known.empty()) return fault;
  const auto distance = [&](const std::string& name) { return edits_between(word, name); };
  return fmt::format("{} (did you mean {}?)", fault, std::ranges::min(known, {}, distance));
}

}  // namespace interlock::cli
