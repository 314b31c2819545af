#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/outline.hpp"

namespace interlock::cli {
namespace {

constexpr std::string_view kBashCompletion = R"sh(_interlock() {
  mapfile -t COMPREPLY < <(interlock __complete "${COMP_WORDS[@]:1:COMP_CWORD}" | cut -f 1)
}
complete -o default -F _interlock interlock
)sh";

constexpr std::string_view kZshCompletion = R"sh(#compdef interlock
_interlock() {
  local -a found=(${(f)"$(interlock __complete "${(@)words[2,CURRENT]}")"})
  found=("${(@)found/$'\t'/:}")
  _describe interlock found || _files
}
if [[ $funcstack[1] == _interlock ]]; then _interlock; else compdef _interlock interlock; fi
)sh";

constexpr std::string_view kFishCompletion = R"sh(function __interlock_complete
    set -l last (commandline -ct)
    set -l found (interlock __complete (commandline -opc)[2..] "$last")
    if set -q found[1]; printf '%s\n' $found; else; __fish_complete_path "$last"; end
end
complete -c interlock -f -a '(__interlock_complete)'
)sh";

// Where some words of a command line lead.
struct Position {
  explicit Position(const Outline& root) { enter(root); }

  void enter(const Outline& next) {
    command = &next;
    for (const Outline::Option& option : next.options)
      (option.positional() ? positionals : options).push_back(&option);
  }

  void pass(const std::string& word) {
    if (word == "=" || std::exchange(awaited, nullptr) != nullptr) return;  // Bash splits --name=value.
    for (const Outline::Option* option : options) {
      if (!option->value.empty() && std::ranges::count(option->names, word) > 0) awaited = option;
    }
    if (word.starts_with('-')) return;
    const auto next = std::ranges::find(command->commands, word, &Outline::name);
    if (next != command->commands.end()) return enter(*next);
    if (!positionals.empty()) positionals.erase(positionals.begin());
  }

  const Outline* command = nullptr;
  std::vector<const Outline::Option*> options;  // Those of the commands above it too.
  std::vector<const Outline::Option*> positionals;
  const Outline::Option* awaited = nullptr;  // The option whose value comes next.
};

}  // namespace

std::string completions(const Outline& root, std::span<const std::string> words) {
  if (words.empty()) return "";
  Position position(root);
  for (const std::string& word : words.first(words.size() - 1)) position.pass(word);

  std::string lines;
  const auto offer = [&](const std::vector<std::string>& candidates, std::string_view help) {
    for (const std::string& candidate : candidates) {
      if (candidate.starts_with(words.back())) lines += fmt::format("{}\t{}\n", candidate, help);
    }
  };
  if (position.awaited != nullptr) {
    offer(position.awaited->choices, "");
  } else if (words.back().starts_with('-')) {
    for (const Outline::Option* option : position.options) offer(option->names, option->help);
  } else if (!position.positionals.empty()) {
    offer(position.positionals.front()->choices, "");
  } else {
    for (const Outline& command : position.command->commands) offer({command.name}, command.summary);
  }
  return lines;
}

std::string_view completion_script(std::string_view shell) {
  return shell == "bash" ? kBashCompletion : shell == "zsh" ? kZshCompletion : kFishCompletion;
}

}  // namespace interlock::cli
