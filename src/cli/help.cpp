#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/plain_text.hpp"
#include "base/spelling.hpp"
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

constexpr std::size_t kMostEdits = 2;

// A command's or option's name without what people easily get wrong: its case, its dashes, and any "=VALUE".
std::string letters_of(std::string_view word) {
  std::string letters = lower_case(word.substr(0, word.find('=')));
  std::erase_if(letters, [](char letter) { return letter == '-' || letter == '_'; });
  return letters;
}

// How unlike a name the word is. Past kMostEdits, it was not meant.
std::size_t unlikeness(const std::string& word, const std::string& name) {
  constexpr std::size_t kShortestStart = 3;
  const std::string given = letters_of(word);
  const std::string known = letters_of(name);
  if (given == known || (name == "--dry-run" && means_dry_run(word))) return 0;
  if (word.starts_with('-') != name.starts_with('-')) return kMostEdits + 1;
  const std::size_t edits = edits_between(given, known);
  if (edits <= std::min(kMostEdits, given.size() / 2)) return edits;
  return given.size() >= kShortestStart && known.starts_with(given) ? kMostEdits : kMostEdits + 1;
}

// The commands of that name one level further down, such as "`task rollback`" for "rollback".
std::vector<std::string> commands_further_down(const Outline& command, const std::string& word) {
  std::vector<std::string> found;
  for (const Outline& group : command.commands) {
    if (std::ranges::count(group.commands, word, &Outline::name) > 0)
      found.push_back(fmt::format("`{} {}`", group.name, word));
  }
  return found;
}

// A group of commands shows an example from each of its first few.
std::vector<std::string> examples_of(const Outline& command) {
  constexpr std::size_t kMostBorrowed = 3;
  if (!command.examples.empty()) return command.examples;
  std::vector<std::string> borrowed;
  for (const Outline& below : command.commands) {
    const std::vector<std::string> own = examples_of(below);
    if (!own.empty() && borrowed.size() < kMostBorrowed) borrowed.push_back(own.front());
  }
  return borrowed;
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
  for (const std::string& example : examples_of(command)) examples += "  " + example + "\n";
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

bool means_dry_run(std::string_view word) {
  const std::string letters = letters_of(word);
  return word.starts_with('-') &&
         (letters == "check" || letters == "checkonly" || letters == "dry" || letters == "noop" ||
          (letters.starts_with('d') && edits_between(letters, "dryrun") <= kMostEdits));
}

std::string describe_unknown(const Outline& root, const Outline& command, const std::string& word) {
  const bool is_option = word.starts_with('-');
  if (!is_option && command.commands.empty()) return "one argument too many: " + word;
  std::vector<std::string> known;
  for (const Outline* owner : {&command, &root}) {
    for (const Outline::Option& option : owner->options) {
      if (!option.positional()) known.insert(known.end(), option.names.begin(), option.names.end());
    }
  }
  for (const Outline& below : command.commands) known.push_back(below.name);
  const auto distance = [&](const std::string& name) { return unlikeness(word, name); };
  const std::string nearest = std::ranges::min(known, {}, distance);
  std::vector<std::string> meant = commands_further_down(command, word);
  if (meant.empty() && distance(nearest) <= kMostEdits) meant = {nearest};
  // What follows an = may be a secret.
  std::string fault =
      fmt::format("unknown {} {}", is_option ? "option" : "command", word.substr(0, word.find('=')));
  return meant.empty() ? fault : fmt::format("{} (did you mean {}?)", fault, fmt::join(meant, " or "));
}

}  // namespace interlock::cli
