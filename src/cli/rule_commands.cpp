#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"

namespace interlock::cli {
namespace {

std::string describe_findings(const Json& answer) {
  constexpr std::size_t kShown = 10;
  std::string text;
  std::size_t broken = 0;
  for (const Json& rule : answer["rules"]) {
    const std::size_t breaches = rule["breach_count"];
    broken += breaches > 0 ? 1 : 0;
    text += fmt::format("{}  {} ({})\n", breaches > 0 ? "BROKEN" : "holds ",
                        plain(rule[plain(rule["name"]).empty() ? "text" : "name"]), plain(rule["at"]));
    for (std::size_t i = 0; i < std::min(breaches, kShown); ++i)
      text += fmt::format("          {}\n", plain(rule["breaches"][i]));
    if (breaches > kShown) text += fmt::format("          and {} more\n", breaches - kShown);
    for (const Json& warning : rule["warnings"])
      text += fmt::format("          warning: {}\n", plain(warning));
  }
  if (text.empty()) return "There are no rules in rules/*.sfp.\n";
  return text + fmt::format("{} of {} broken.\n", broken, count_of(answer["rules"].size(), "rule"));
}

int check_rules(const Console& console) {
  const Json answer = connect(console).get("/rules");
  console.result(answer, [&] { return describe_findings(answer); });
  return answer["holds"] == true ? kDone : kNo;
}

}  // namespace

void add_rule_commands(Command& root) {
  root.subcommand("rules", "Check the constraints that every task must keep")
      .subcommand("check", "Say how each rule stands in the committed state")
      .example("interlock rules check")
      .action(check_rules);
}

}  // namespace interlock::cli
