#include "cli/service_text.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "cli/task_text.hpp"

namespace interlock::cli {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

std::string change_lines(const Json& changes) {
  std::string text;
  for (const Json& change : changes) {
    const std::string op = change["op"];
    text += fmt::format("  {} {}", op == "add" ? '+' : op == "remove" ? '-' : '~', plain(change["path"]));
    if (change.contains("from")) text += ": " + change["from"].dump();
    if (change.contains("to")) text += (change.contains("from") ? " -> " : ": ") + change["to"].dump();
    if (op == "move") text += ": moved";
    text += change.value("unpushed", false) ? " (not pushed until now)\n" : "\n";
  }
  return text;
}

std::string joined_names(const Json& names) {
  return fmt::to_string(fmt::join(names.get<std::vector<std::string>>(), ", "));
}

std::string value_lines(const Json& values, std::string_view indent) {
  std::string text;
  for (const auto& [path, value] : values.items())
    text += fmt::format("{}{} = {}\n", indent, path, plain(value));
  return text;
}

std::string instance_heading(const Json& instance) {
  return fmt::format("{}: {}\n", plain(instance["path"]), plain(instance["status"])) +
         (instance.contains("error") ? fmt::format("Its last stage failed: {}\n", plain(instance["error"]))
                                     : "");
}

std::string wait_lines(const Json& wait) {
  const std::string on = wait["on"];
  const std::string move = fmt::format("{} {}", wait["back_track"] ? "leave" : "reach", plain(wait["state"]));
  const std::string name = plain(wait["component"]);
  if (on == "stage") return fmt::format("{} can go on, once its next stage commits.\n", name);
  if (on == "components")
    return fmt::format("{} waits for the other components to {}.\n", name,
                       wait["back_track"] ? "go" : "be ready");
  if (on == "post-action")
    return fmt::format("{} waits for the post-action of {}.\n", name, plain(wait["state"]));
  std::string text = fmt::format("{} waits for a pre-condition to {}:\n", name, move);
  for (const Json& condition : wait["conditions"]) {
    text +=
        fmt::format("  {} {} ({})\n", condition["holds"] ? "true: " : "false:", plain(condition["monitor"]),
                    plain(condition["where"]));
    if (condition.contains("trigger")) text += fmt::format("    with {}\n", plain(condition["trigger"]));
    text += value_lines(condition["values"], "    sees ");
  }
  return text + value_lines(wait["variables"], "    $");
}

}  // namespace

std::string describe_service_changes(const Json& answer) {
  std::string text;
  for (const auto& [device, changes] : answer["devices"].items())
    text += device + "\n" + change_lines(changes);
  if (!answer["data"].empty()) text += "services and other data\n" + change_lines(answer["data"]);
  for (const Json& action : answer.value("actions", Json::array()))
    text += fmt::format("{} {}\n", answer["dry_run"] ? "would run" : "ran", plain(action));
  return text.empty() ? "No configuration changes.\n" : text;
}

std::string describe_instances(const Json& answer) {
  if (answer["services"].empty()) return "No services.\n";
  TextRows rows = {{"SERVICE", "STATUS"}};
  for (const Json& instance : answer["services"])
    rows.push_back({plain(instance["path"]), plain(instance["status"])});
  return format_table(rows);
}

std::string describe_queue(const Json& answer) {
  if (answer["actions"].empty()) return "No actions are queued.\n";
  TextRows rows = {{"ID", "ACTION", "NODE", "STATUS", "ATTEMPTS", "ERROR"}};
  for (const Json& action : answer["actions"]) {
    rows.emplace_back();
    for (const char* field : {"id", "action", "node", "status", "attempts", "error"})
      rows.back().push_back(plain(action[field]));
  }
  return format_table(rows);
}

std::string describe_owners(const Json& answer) {
  std::string text;
  for (const Json& node : answer["nodes"]) {
    text += plain(node["path"]) + (node.contains("value") ? " = " + node["value"].dump() : "") + "\n";
    if (!node["owners"].empty()) text += fmt::format("  owned by {}\n", joined_names(node["owners"]));
    if (!node["removed_by"].empty())
      text += fmt::format("  removed by {}\n", joined_names(node["removed_by"]));
    if (node["unowned"])
      text += "  configured outside services" +
              (node.contains("original") ? " as " + node["original"].dump() : "") + "\n";
  }
  return text;
}

std::string describe_xpath_result(const Json& answer) {
  std::string text =
      answer.contains("value") ? fmt::format("{}: {}\n", plain(answer["type"]), plain(answer["value"])) : "";
  for (const Json& node : answer.value("nodes", Json::array()))
    text += plain(node["path"]) + (node.contains("value") ? " = " + plain(node["value"]) : "") + "\n";
  return (text.empty() ? "no nodes\n" : text) + value_lines(answer["read"], "  read ");
}

std::string describe_waits(const Json& answer) {
  std::string text = instance_heading(answer);
  for (const Json& wait : answer["waits"]) text += wait_lines(wait);
  return answer["actions"].empty() ? text : text + describe_queue(answer);
}

std::string draw_service_plan(const Json& answer) {
  TextRows rows;
  for (const Json& component : answer["components"]) {
    std::string line;
    for (const Json& state : component["states"]) {
      if (!line.empty()) line += component["back_track"] ? " <- " : " -> ";
      line += fmt::format("[{}] {}",
                          state["status"] == "reached"  ? 'x'
                          : state["status"] == "failed" ? '!'
                                                        : ' ',
                          plain(state["name"]));
      if (state.contains("post_action_status"))
        line += fmt::format(" ({})", plain(state["post_action_status"]));
    }
    rows.push_back({"  " + plain(component["name"]), plain(component["type"]), line});
  }
  return instance_heading(answer) + (rows.empty() ? "" : format_table(rows));
}

std::string draw_service_plan_as_dot(const Json& answer) {
  std::string text =
      fmt::format("digraph plan {{\n  label={}; rankdir=LR; node [shape=box, style=\"rounded,filled\"];\n",
                  answer["path"].dump());
  int id = 0;
  for (const Json& component : answer["components"]) {
    const int first = id;
    text += fmt::format("  subgraph cluster{} {{\n    label={};\n", id, component["name"].dump());
    for (const Json& state : component["states"]) {
      const char* colour = state["status"] == "reached"  ? "palegreen"
                           : state["status"] == "failed" ? "salmon"
                                                         : "white";
      text += fmt::format("    s{} [label={}, fillcolor={}];\n", id, state["name"].dump(), colour);
      if (id > first)
        text += fmt::format("    s{} -> s{} [dir={}];\n", id - 1, id,
                            component["back_track"] ? "back" : "forward");
      ++id;
    }
    text += "  }\n";
  }
  return text + "}\n";
}

}  // namespace interlock::cli
