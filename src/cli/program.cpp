// The one file that sees CLI11: it implements Command and parses the arguments.

#include "cli/program.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <csignal>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "cli/commands.hpp"
#include "cli/outline.hpp"

namespace interlock::cli {
namespace {

// CLI11 splits a word in brackets, such as the pattern [a,b], into a list. A mark at its end hides it from
// that.
constexpr char kWholeWord = '\x01';

std::string without_mark(std::string word) {
  if (word.ends_with(kWholeWord)) word.pop_back();
  return word;
}

// The last name in a declaration such as "-o,--output FILE".
std::string name_in(const std::string& declared) {
  const std::string names = declared.substr(0, declared.find(' '));
  return names.substr(names.rfind(',') + 1);
}

template <typename T>
T value_of(const std::string& declared, const std::string& word) {
  if constexpr (std::is_same_v<T, std::string>) {
    return word;
  } else {
    const bool is_time = declared.ends_with("SECONDS");
    const char* const last = word.data() + word.size();
    T number{};
    const auto [end, error] = std::from_chars(word.data(), last, number);
    if (error == std::errc() && end == last && std::isfinite(number) && !(is_time && number < 0))
      return number;
    const char* const kind = is_time                 ? "number of seconds"
                             : std::is_integral_v<T> ? "whole number"
                                                     : "number";
    throw CLI::ValidationError(fmt::format("{} must be a {}, not \"{}\"", name_in(declared), kind, word));
  }
}

// `take` gets each word that is given. `usual` stands for the value, unless the declaration has a word for
// it.
CLI::Option* bind_words(CLI::App& app, const std::string& declared, const std::string& usual,
                        const std::string& help, std::function<void(const std::string&)> take) {
  const CLI::callback_t take_all = [take = std::move(take)](const CLI::results_t& words) {
    for (const std::string& word : words) take(without_mark(word));
    return true;
  };
  const std::size_t space = declared.find(' ');
  return app.add_option(declared.substr(0, space), take_all, help)
      ->type_name(space == std::string::npos ? usual : declared.substr(space + 1));
}

template <typename T, typename Target>
CLI::Option* bind_value(CLI::App& app, const std::string& declared, Target* target, const std::string& help) {
  const char* const usual = std::is_integral_v<T> ? "N" : std::is_floating_point_v<T> ? "NUMBER" : "TEXT";
  return bind_words(app, declared, usual, help,
                    [declared, target](const std::string& word) { *target = value_of<T>(declared, word); });
}

CLI::Option* bind_option(CLI::App& app, const std::string& declared, Command::Target target,
                         const std::string& help) {
  const auto bind = [&]<typename T>(T* value) {
    if constexpr (std::is_same_v<T, bool>) {
      return app.add_flag(declared, *value, help);
    } else if constexpr (requires { value->has_value(); }) {
      return bind_value<typename T::value_type>(app, declared, value, help);
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      const bool positional = !declared.starts_with('-');
      return bind_words(app, declared, "TEXT", help,
                        [value](const std::string& word) { value->push_back(word); })
          ->expected(1, positional ? -1 : 1)
          ->allow_extra_args(positional)
          ->take_all();
    } else {
      return bind_value<T>(app, declared, value, help);
    }
  };
  return std::visit(bind, target);
}

int report_failure(const Console& console, Error::Kind kind, const std::string& message) {
  say("interlock: " + message);
  if (console.json) {
    std::puts(to_text({{"error", {{"kind", name_of(kind)}, {"message", message}}}}).c_str());
  }
  return exit_status(kind);
}

Outline::Option outline_of(const CLI::Option& option) {
  Outline::Option own = {.help = option.get_description()};
  for (const std::string& name : option.get_snames()) own.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) own.names.push_back("--" + name);
  if (own.names.empty()) own.names = {option.get_name(true)};
  if (option.get_items_expected_max() == 0) return own;
  own.value = option.get_type_name();
  if (own.value.find('|') != std::string::npos) own.choices = CLI::detail::split(own.value, '|');
  return own;
}

Outline outline_of(const CLI::App& app) {
  Outline outline = {app.get_name(), app.get_description(), "[OPTIONS]"};
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr() && app.get_parent() != nullptr) continue;
    const Outline::Option& own = outline.options.emplace_back(outline_of(*option));
    if (own.positional()) {
      const std::string word = own.names[0] + (option->get_expected_max() > 1 ? "..." : "");
      outline.usage += option->get_required() ? " " + word : " [" + word + "]";
    } else if (option->get_required()) {
      outline.usage += fmt::format(" {} {}", own.names.back(), own.value);
    }
  }
  if (!app.get_footer().empty()) outline.examples = CLI::detail::split(app.get_footer(), '\n');
  for (const CLI::App* command : app.get_subcommands({})) outline.commands.push_back(outline_of(*command));
  if (!outline.commands.empty()) outline.usage += " COMMAND";
  return outline;
}

// The command that the arguments have named so far, under all its words.
Outline reached_command(const CLI::App& root) {
  const CLI::App* app = &root;
  std::string words = root.get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    words += " " + app->get_name();
  }
  Outline outline = outline_of(*app);
  outline.name = words;
  return outline;
}

// CLI11 reports a misspelt command as a missing one, and a missing one without the choices.
std::string usage_fault(const CLI::App& root, const CLI::ParseError& error) {
  const Outline command = reached_command(root);
  std::vector<std::string> unknown = root.remaining(true);
  std::erase(unknown, "--");
  std::string fault = error.what();
  if (!unknown.empty()) {
    fault = describe_unknown(outline_of(root), command, without_mark(unknown.front()));
  } else if (!command.commands.empty() && error.get_name() == "RequiredError") {
    fault = "a command must follow: " + command_names(command);
  } else if (error.get_name() == "ArgumentMismatch" && fault.find(':') != std::string::npos) {
    fault = fault.substr(0, fault.find(':')) +
            (fault.ends_with("missing") ? " needs a value" : " is given twice");
  }
  return fmt::format("{}; see `{} --help`", fault, command.name);
}

// Elsewhere, as in `publish --version 3`, it must not pass for the command's success.
int show_version(const CLI::App& root, const Console& console) {
  if (!root.get_subcommands().empty()) {
    return report_failure(
        console, Error::Kind::input,
        fmt::format("unknown option --version; see `{} --help`", reached_command(root).name));
  }
  console.result({{"version", INTERLOCK_VERSION}}, [] { return "interlock " INTERLOCK_VERSION "\n"; });
  return kDone;
}

void add_help_commands(Command& root, const CLI::App& app) {
  const auto shell = std::make_shared<std::string>("bash");
  root.subcommand("completion", "Print the script by which a shell completes these commands")
      .choice("SHELL", shell.get(), {"bash", "zsh", "fish"}, "Which one (default: bash)")
      .example("source <(interlock completion bash)")
      .example("interlock completion fish | source")
      .action([shell](const Console& console) {
        std::string script(completion_script(*shell));
        console.result({{"script", script}}, [&] { return script; });
        return kDone;
      });
  root.subcommand("manual", "Print the man page")
      .example("interlock manual | man -l -")
      .action([&app](const Console& console) {
        std::string page = manual_page(outline_of(app), INTERLOCK_VERSION);
        console.result({{"page", page}}, [&] { return page; });
        return kDone;
      });
}

// How many words the option of that name takes up, in a command or one above it. None if there is none.
std::size_t option_length(const CLI::App* command, const std::string& word) {
  const std::size_t name_end = word.starts_with("--") ? word.find('=') : 2;  // As in --ca=FILE and -CDIR.
  for (; command != nullptr && word.starts_with('-'); command = command->get_parent()) {
    const CLI::Option* const option = command->get_option_no_throw(word.substr(0, name_end));
    if (option == nullptr || option == command->get_version_ptr()) continue;
    const bool takes_value = option->get_items_expected_max() > 0;
    if (name_end >= word.size()) return takes_value ? 2 : 1;
    if (takes_value || word.starts_with("--")) return 1;
  }
  return 0;
}

// `run FILE` and `exec PATTERN` pass on the words that follow, even those like options. Interlock's own
// options count wherever they stand, up to a "--". This puts all that is passed on behind one.
std::vector<std::string> with_passed_words_last(const CLI::App& root, const std::vector<std::string>& words) {
  const CLI::App* command = &root;
  bool has_subject = false;
  std::vector<std::string> own;
  std::vector<std::string> passed;
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    if (const std::size_t length = option_length(command, *word); length > 0) {
      own.push_back(*word);
      if (length == 1) continue;
      if (++word == words.end()) return own;
      own.push_back(*word);
    } else if (word->starts_with('-')) {
      // A script that ignores a misspelt --dry-run would change the network.
      const bool passes =
          command->get_name() == "run" ? has_subject && !means_dry_run(*word) : !passed.empty();
      (passes ? passed : own).push_back(*word);
    } else if (command == &root) {
      if (*word != "run" && *word != "exec") return words;
      command = root.get_subcommand(own.emplace_back(*word));
    } else {
      (std::exchange(has_subject, true) ? passed : own).push_back(*word);
    }
  }
  if (word != words.end()) passed.insert(passed.end(), word + 1, words.end());
  if (!passed.empty()) own.emplace_back("--");
  own.insert(own.end(), passed.begin(), passed.end());
  return own;
}

void parse_words(CLI::App& app, std::vector<std::string> words) {
  for (std::string& word : words) {
    if (word.starts_with('[') && word.ends_with(']')) word += kWholeWord;
    // Documents and chats turn two hyphens into a dash.
    for (const std::string_view dash : {"–", "—"}) {
      if (word.starts_with(dash) && means_dry_run("--" + word.substr(dash.size())))
        word.replace(0, dash.size(), "--");
    }
  }
  words = with_passed_words_last(app, words);
  app.parse(std::vector(words.rbegin(), words.rend()));
}

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(1);
  return {*app_->add_subcommand(name, summary)->require_subcommand(0, 0)->footer(""), *chosen_};
}

Command& Command::option(const std::string& name, Target target, const std::string& help) {
  bind_option(*app_, name, target, help);
  return *this;
}

Command& Command::required(const std::string& name, Target target, const std::string& help) {
  bind_option(*app_, name, target, help)->required();
  return *this;
}

Command& Command::choice(const std::string& name, std::string* target,
                         const std::vector<std::string>& choices, const std::string& help) {
  const auto take = [name, target, choices](const std::string& word) {
    *target = lower_case(word);
    if (std::ranges::count(choices, *target) > 0) return;
    throw CLI::ValidationError(
        fmt::format("{} must be one of {}, not \"{}\"", name, fmt::join(choices, ", "), word));
  };
  bind_words(*app_, name, fmt::to_string(fmt::join(choices, "|")), help, take);
  return *this;
}

Command& Command::options_first() {
  app_->positionals_at_end();
  return *this;
}

Command& Command::example(const std::string& line) {
  const std::string earlier = app_->get_footer();
  app_->footer(earlier.empty() ? line : earlier + "\n" + line);
  return *this;
}

void Command::action(Action action) {
  app_->callback([chosen = chosen_, action = std::move(action)] { *chosen = action; });
}

int run_program(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails the write, as a full disk does.
  Console console;
  Command::Action chosen;
  CLI::App app("Interlock runs changes to a network as transactions.", "interlock");
  app.fallthrough();
  app.set_help_flag("-h,--help", "Describe the command, with examples");
  app.set_version_flag("--version", "interlock " INTERLOCK_VERSION, "Print the version");
  Command root(app, chosen);
  root.option("-C DIR", &console.folder, "The workspace (default: the current folder, or one above it)")
      .option("--json", &console.json, "Print one JSON document, on failure too")
      .option("--server URL", &console.server,
              "A team's server, as https://HOST:PORT, or `local` (default: $INTERLOCK_SERVER, or "
              "interlock.yaml's)")
      .option("--token-file FILE", &console.token_file,
              "The file that holds your token (default: $INTERLOCK_TOKEN)")
      .option("--ca FILE", &console.ca,
              "The certificate that vouches for the server's (default: $INTERLOCK_CA, or the system's)")
      .example("interlock init network --sim && cd network")
      .example("interlock inventory import ../ansible/inventory")
      .example("interlock run --dry-run upgrade.py");
  add_workspace_commands(root);
  add_inventory_commands(root);
  add_run_commands(root);
  add_task_commands(root);
  add_device_commands(root);
  add_rule_commands(root);
  add_sim_commands(root);
  add_region_commands(root);
  add_schedule_commands(root);
  add_lab_commands(root);
  add_package_commands(root);
  add_service_commands(root);
  add_plan_commands(root);
  add_p4_commands(root);
  add_fabric_commands(root);
  add_token_commands(root);
  add_team_commands(root);
  add_store_commands(root);
  add_help_commands(root, app);
  std::vector<std::string> words(argv + 1, argv + argc);
  const bool asks_for_json = std::ranges::count(words, "--json") > 0;  // Parsing may stop before it.
  try {
    if (words.empty()) {
      std::fputs(help_text(outline_of(app)).c_str(), stderr);
      return kBadInput;
    }
    if (words[0] == "__complete") {
      print(completions(outline_of(app), std::span(words).subspan(1)));
      return kDone;
    }
    if (words[0] == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    parse_words(app, std::move(words));
    return chosen(console);
  } catch (const CLI::CallForHelp&) {
    std::fputs(help_text(reached_command(app)).c_str(), stdout);
    return kDone;
  } catch (const CLI::CallForVersion&) {
    console.json = asks_for_json;
    return show_version(app, console);
  } catch (const CLI::ParseError& error) {
    console.json = asks_for_json;
    return report_failure(console, Error::Kind::input, usage_fault(app, error));
  } catch (const Error& error) {
    return report_failure(console, error.kind(), error.what());
  } catch (const std::exception& error) {
    return report_failure(console, Error::Kind::unavailable, error.what());
  }
}

}  // namespace interlock::cli
