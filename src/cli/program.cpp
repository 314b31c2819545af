// The one file that sees CLI11: it implements Command and parses the arguments.

#include "cli/program.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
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

CLI::Option* bind_option(CLI::App& app, const std::string& name, Command::Target target,
                         const std::string& help) {
  const auto bind = [&]<typename T>(T* value) {
    if constexpr (std::is_same_v<T, bool>) {
      return app.add_flag(name, *value, help);
    } else if constexpr (requires { value->has_value(); }) {
      using Inner = typename T::value_type;
      return app.add_option_function<Inner>(name, [value](const Inner& given) { *value = given; }, help);
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      const auto take = [value](const CLI::results_t& given) { return *value = given, true; };
      const bool positional = !name.starts_with('-');
      return app.add_option(name, CLI::callback_t(take), help)
          ->type_name("TEXT")
          ->expected(1, positional ? -1 : 1)
          ->allow_extra_args(positional)
          ->take_all();
    } else {
      return app.add_option(name, *value, help);
    }
  };
  return std::visit(bind, target)->transform(without_mark);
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
  const std::string type = option.get_type_name();  // Such as "INT" or "TEXT:{hold,rollback}".
  own.value = type == "INT" ? "N" : type == "FLOAT" ? "NUMBER" : "TEXT";
  if (const std::size_t list = type.find('{'); list != std::string::npos) {
    own.choices = CLI::detail::split(type.substr(list + 1, type.size() - list - 2), ',');
    own.value = fmt::to_string(fmt::join(own.choices, "|"));
  }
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
  const std::vector<std::string> unknown = root.remaining(true);
  std::string fault = error.what();
  if (!unknown.empty()) {
    fault = describe_unknown(command, without_mark(unknown.front()));
  } else if (!command.commands.empty() && error.get_name() == "RequiredError") {
    fault = "a command must follow: " + command_names(command);
  } else if (constexpr std::string_view kLead = "Could not convert: "; fault.starts_with(kLead)) {
    fault = fault.substr(kLead.size()) + " is not a value of the right kind";
  }
  return fmt::format("{}; see `{} --help`", fault, command.name);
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

// The words after `run FILE` are the script's, from "--" or from the first option that is not Interlock's
// own.
void parse_words(CLI::App& app, std::vector<std::string> words) {
  for (std::string& word : words) {
    if (word.starts_with('[') && word.ends_with(']')) word += kWholeWord;
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ExtrasError&) {
    CLI::App* const run = app.get_subcommand("run");
    if (run->count("FILE") == 0) throw;
    const auto file = std::ranges::find(words, run->get_option("FILE")->results().front());
    const auto unknown = std::ranges::find(words, app.remaining(true).front());
    const auto split = std::min(unknown, std::find(file, words.end(), "--"));
    if (split < file || split == words.end()) throw;
    app.parse(std::vector(std::make_reverse_iterator(split), words.rend()));
    run->get_option("ARG")
        ->add_result(std::vector(split + (*split == "--" ? 1 : 0), words.end()))
        ->run_callback();
  }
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
  bind_option(*app_, name, target, help)->check(CLI::IsMember(choices));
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
  root.option("-C", &console.folder, "The workspace (default: the current folder, or one above it)")
      .option("--json", &console.json, "Print one JSON document, on failure too")
      .option("--server", &console.server,
              "A team's server, as https://HOST:PORT, or `local` (default: $INTERLOCK_SERVER, or "
              "interlock.yaml's)")
      .option("--token-file", &console.token_file,
              "The file that holds your token (default: $INTERLOCK_TOKEN)")
      .option("--ca", &console.ca,
              "The certificate that vouches for the server's (default: $INTERLOCK_CA, or the system's)");
  add_workspace_commands(root);
  add_token_commands(root);
  add_inventory_commands(root);
  add_run_commands(root);
  add_task_commands(root);
  add_sim_commands(root);
  add_region_commands(root);
  add_schedule_commands(root);
  add_device_commands(root);
  add_lab_commands(root);
  add_service_commands(root);
  add_plan_commands(root);
  add_p4_commands(root);
  add_fabric_commands(root);
  add_team_commands(root);
  add_store_commands(root);
  add_help_commands(root, app);
  try {
    std::vector<std::string> words(argv + 1, argv + argc);
    if (!words.empty() && words[0] == "__complete") {
      print(completions(outline_of(app), std::span(words).subspan(1)));
      return kDone;
    }
    if (!words.empty() && words[0] == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    parse_words(app, std::move(words));
    return chosen(console);
  } catch (const CLI::CallForHelp&) {
    std::fputs(help_text(reached_command(app)).c_str(), stdout);
    return kDone;
  } catch (const CLI::Success& version) {
    return app.exit(version);
  } catch (const CLI::ParseError& error) {
    console.json = std::find(argv, argv + argc, std::string_view("--json")) != argv + argc;
    return report_failure(console, Error::Kind::input, usage_fault(app, error));
  } catch (const Error& error) {
    return report_failure(console, error.kind(), error.what());
  } catch (const std::exception& error) {
    return report_failure(console, Error::Kind::unavailable, error.what());
  }
}

}  // namespace interlock::cli
