#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/console.hpp"

namespace CLI {
class App;
}

namespace interlock::cli {

// Declares a command. It stands in front of CLI11, which would cost each file ten seconds to compile.
class Command {
 public:
  // Where a value goes. A bool makes a flag. The target must live as long as the action does.
  using Target = std::variant<bool*, std::int64_t*, double*, std::string*, std::optional<std::int64_t>*,
                              std::optional<double>*, std::optional<std::string>*, std::vector<std::string>*>;

  // Returns the exit status. An Error that it throws is reported, and its kind gives the status.
  using Action = std::function<int(const Console&)>;

  Command(CLI::App& app, Action& chosen) : app_(&app), chosen_(&chosen) {}

  Command subcommand(const std::string& name, const std::string& summary);

  // `name` is "--long", "-s,--long", or "NAME" for a positional argument. An option's may go on with the word
  // that stands for its value, as in "--save FILE". SECONDS cannot be negative.
  Command& option(const std::string& name, Target target, const std::string& help);
  Command& required(const std::string& name, Target target, const std::string& help);
  // Takes one of `choices`, which are in lower case, in any case.
  Command& choice(const std::string& name, std::string* target, const std::vector<std::string>& choices,
                  const std::string& help);

  // Takes all words after the first positional argument as positional too, even those like options.
  Command& options_first();

  Command& example(const std::string& line);
  void action(Action action);

  // An action that keeps its options alive.
  template <typename Options>
  void action(std::shared_ptr<Options> options, int (*run)(const Options&, const Console&)) {
    action([options = std::move(options), run](const Console& console) { return run(*options, console); });
  }

 private:
  CLI::App* app_;
  Action* chosen_;
};

}  // namespace interlock::cli
