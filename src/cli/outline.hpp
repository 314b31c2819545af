#pragma once

#include <span>
#include <string>
#include <vector>

namespace interlock::cli {

// A command as it was declared, with those below it.
struct Outline {
  struct Option {
    std::vector<std::string> names;  // "-o" and "--output", or "FILE".
    std::string help;
    std::string value;  // What stands for its value. Empty for a flag.
    std::vector<std::string> choices;

    bool positional() const { return !names.front().starts_with('-'); }
    std::string label() const;  // Such as "-o,--output FILE".
  };

  std::string name;
  std::string summary;
  std::string usage;  // What follows the command's name.
  std::vector<Option> options;
  std::vector<std::string> examples;
  std::vector<Outline> commands;
};

// What --help prints. `name` has all the words of the command.
std::string help_text(const Outline& command);

// The commands below it, as a list for people.
std::string command_names(const Outline& command);

// Says that a command takes no such word, and what may have been meant. Those of `root` are its options too.
std::string describe_unknown(const Outline& root, const Outline& command, const std::string& word);

// Whether an option is --dry-run misspelt, or what another tool calls it.
bool means_dry_run(std::string_view word);

// The page interlock(1), in roff.
std::string manual_page(const Outline& root, std::string_view version);

// What could take the place of the last of `words`: a line for each, with its help after a tab. Nothing where
// a file's name fits, or any text.
std::string completions(const Outline& root, std::span<const std::string> words);

// The script by which bash, zsh or fish asks for those.
std::string_view completion_script(std::string_view shell);

}  // namespace interlock::cli
