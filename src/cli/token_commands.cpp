// Letting people in: tokens, and the dashboard.

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"

namespace interlock::cli {
namespace {

struct TokenOptions {
  std::string name;
  std::string role;
  std::optional<std::string> region;
  std::optional<std::string> expires;
  bool no_browser = false;
};

double seconds_in(std::string_view span) {
  static const std::map<std::string_view, double> units = {
      {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}, {"w", 604'800}};
  double count = 0;
  const std::string_view unit(std::from_chars(span.begin(), span.end(), count).ptr, span.end());
  if (!(count > 0) || !units.contains(unit))
    reject("--expires is a time from now in s, m, h, d or w, such as 12h or 30d, not {}", span);
  if (count * units.at(unit) > 3650 * units.at("d"))
    reject("--expires may be at most 3650d; without it, a token lasts until it is revoked");
  return count * units.at(unit);
}

int create_token(const TokenOptions& options, const Console& console) {
  if (options.role.empty()) reject("--role is required: viewer, operator or admin");
  Json fields = {{"name", options.name}, {"role", options.role}};
  if (options.region) fields["region"] = *options.region;
  if (options.expires) fields["expires_in"] = seconds_in(*options.expires);
  const Json answer = connect(console).post("/tokens", fields);
  console.result(answer, [&] {
    say(fmt::format("This is the token {}. Only its hash is kept, so it cannot be shown again.",
                    options.name));
    return plain(answer["token"]) + "\n";
  });
  return kDone;
}

std::string describe_tokens(const Json& answer) {
  if (answer["tokens"].empty()) return "No tokens.\n";
  std::vector<std::vector<std::string>> rows = {{"NAME", "ROLE", "REGION", "EXPIRES", "CREATED", "BY"}};
  for (const Json& token : answer["tokens"]) {
    rows.push_back({token["name"], token["role"], token.value("region", "all"),
                    token.value("expires", "never"), token["created"], token["created_by"]});
  }
  return format_table(rows);
}

int list_tokens(const Console& console) {
  print_answer(console, connect(console).get_text("/tokens"), describe_tokens);
  return kDone;
}

int revoke_token(const TokenOptions& options, const Console& console) {
  const Json answer =
      connect(console).post("/tokens/" + http::escaped(options.name) + "/revoke", Json::object());
  console.result(answer, [&] { return fmt::format("Revoked {}.\n", options.name); });
  return kDone;
}

int open_dashboard(const TokenOptions& options, const Console& console) {
  client::Client client = connect(console);
  const Json invitation = client.post("/sign-in-codes", Json::object());
  const std::string url =
      fmt::format("{}/#code={}", invitation.value("url", client.url()), plain(invitation["code"]));
  console.result({{"url", url}}, [&] {
    say("This address signs a browser in once, within five minutes:");
    return url + "\n";
  });
  if (options.no_browser || console.json) return kDone;
  try {
    using enum Launch::Stream;
    Process({.arguments = {"xdg-open", url}, .input = discard, .output = discard, .errors = discard})
        .detach();
  } catch (const Error&) {
    say("Open it yourself: there is no xdg-open to start a browser with.");
  }
  return kDone;
}

}  // namespace

void add_token_commands(Command& root) {
  const auto options = std::make_shared<TokenOptions>();
  Command token = root.subcommand("token", "Make, list and revoke the tokens that let a team in");
  token.subcommand("create", "Make a token, and print it this once")
      .required("NAME", &options->name, "Whose it is; tasks are recorded under this name")
      .choice("--role", &options->role, {"viewer", "operator", "admin"},
              "Required: only read, also run tasks, or also manage the server")
      .option("--region PATTERN", &options->region, "Confine it to the devices that match this pattern")
      .option("--expires TIME", &options->expires,
              "How long it lasts, such as 12h or 30d (default: until it is revoked)")
      .example("interlock token create on-call --role operator --region 'dc1\\..*' --expires 30d")
      .action(options, create_token);
  token.subcommand("list", "List the tokens").example("interlock token list").action(list_tokens);
  token.subcommand("revoke", "End a token at once")
      .required("NAME", &options->name, "The token")
      .example("interlock token revoke on-call")
      .action(options, revoke_token);
  root.subcommand("ui", "Open the dashboard in a browser")
      .option("--no-browser", &options->no_browser, "Only print its address")
      .example("interlock ui")
      .action(options, open_dashboard);
}

}  // namespace interlock::cli
