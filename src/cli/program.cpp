// The one file that sees CLI11: it implements Command and parses the arguments.

#include "cli/program.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "cli/commands.hpp"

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

// CLI11 reports a misspelt command as a missing one.
std::string usage_fault(const CLI::App& root, const CLI::ParseError& error) {
  const CLI::App* app = &root;
  std::string path = "interlock";
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    path += " " + app->get_name();
  }
  const std::vector<std::string> unknown = root.remaining(true);
  return fmt::format("{}; see `{} --help`",
                     unknown.empty() ? error.what() : "unknown command or argument " + unknown.front(), path);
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
  std::string footer = app_->get_footer();
  app_->footer(fmt::format("{}\n  {}", footer.empty() ? "Examples:" : footer, line));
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
  app.set_version_flag("--version", "interlock " INTERLOCK_VERSION);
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
  try {
    parse_words(app, {argv + 1, argv + argc});
    return chosen(console);
  } catch (const CLI::Success& help) {
    return app.exit(help);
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
