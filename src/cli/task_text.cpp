#include "cli/task_text.hpp"

#include <nlohmann/json.hpp>

#include "base/plain_text.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"

namespace interlock::cli {
namespace {

std::string some_devices(const Json& names) { return list_some(names.get<std::vector<std::string>>(), 6); }

std::string describe_change(const Json& change) {
  const std::string subject = change.value("device", change.value("link", change.value("resource", "")));
  if (change["change"] == "add") return fmt::format("    + {} {}\n", subject, to_text(change["after"]));
  if (change["change"] == "remove") return fmt::format("    - {} {}\n", subject, to_text(change["before"]));
  std::string text;
  for (const auto& [name, value] : change["after"].items()) {
    text += fmt::format("    {}: {}: {} -> {}\n", subject, name,
                        to_text(change["before"].value(name, Json())), to_text(value));
  }
  if (change.contains("config_after")) {
    for (const Json& edit : Json::diff(change["config_before"], change["config_after"])) {
      text += fmt::format("    {}: config: {} {} {}\n", subject, plain(edit["op"]), plain(edit["path"]),
                          edit.contains("value") ? to_text(edit["value"]) : "");
    }
  }
  return text;
}

std::string describe_arguments(const Json& step) {
  const Json arguments = step.value("arguments", Json::object());
  return arguments.empty() ? "" : " " + to_text(arguments);
}

std::string describe_effects(const Json& effects) {
  std::string text;
  int number = 0;
  for (const Json& effect : effects) {
    text += fmt::format("{}. {}{}\n", ++number, plain(effect["op"]), describe_arguments(effect));
    for (const Json& change : effect.value("changes", Json::array())) text += describe_change(change);
    if (!effect.contains("commands")) continue;
    for (const auto& [device, commands] : effect["commands"].items()) {
      text += fmt::format("    {}:{}\n{}", device, plain(commands).empty() ? " nothing to do" : "",
                          indented(plain(commands), "      "));
    }
  }
  return text;
}

std::string describe_outcomes(const Json& task) {
  std::string text;
  for (const char* outcome : {"changed", "unchanged", "failed", "unknown", "not-attempted"}) {
    const Json& devices = task["outcomes"][outcome];
    if (!devices.empty())
      text += fmt::format("  {} {}: {}\n", devices.size(), outcome, some_devices(devices));
  }
  return text;
}

std::string describe_way_back(const Json& task) {
  std::string text = task["rollback"].empty() ? "Rollback has nothing to undo.\n" : "Rollback plan:\n";
  int number = 0;
  for (const Json& undo : task["rollback"]) {
    text += fmt::format("  {}. {:<11} {}\n", ++number, plain(undo["op"]), some_devices(undo["devices"]));
  }
  for (const Json& step : task["irreversible"]) {
    text += fmt::format("Cannot be undone: {} on {}\n", plain(step["op"]), some_devices(step["devices"]));
  }
  return text +
         fmt::format(
             "It keeps its locks until `interlock task rollback {0}` or `interlock task release {0}`.\n",
             plain(task["id"]));
}

std::string describe_lock(const Json& lock) {
  return fmt::format("{} {}", plain(lock["mode"]),
                     lock.contains("pattern") ? plain(lock["pattern"]) : some_devices(lock["names"]));
}

}  // namespace

std::string plain(const Json& value) { return value.is_string() ? value.get<std::string>() : to_text(value); }

std::string indented(std::string_view text, std::string_view margin) {
  std::string out;
  while (!text.empty()) out.append(margin).append(take_line(text)) += '\n';
  return out;
}

std::string describe_activity(const Json& task) {
  if (task.contains("progress")) {
    const Json& progress = task["progress"];
    return fmt::format("{}: {} of {}", plain(progress["op"]), plain(progress["done"]),
                       count_of(progress["total"], "device"));
  }
  std::vector<std::string> others;
  for (const Json& other : task.value("waits_for", Json::array())) {
    others.push_back(fmt::format("task {} ({}, {}, {})", plain(other["id"]), plain(other["name"]),
                                 plain(other["user"]), plain(other["state"])));
  }
  if (others.empty()) return "";
  return "waits for " + list_some(others, 3) +
         (task.contains("rule") ? ", lest it break " + plain(task["rule"]) : "");
}

std::string describe_result(const Json& task) {
  const bool rehearsed = task["dry_run"] == true && !task.contains("failure");
  std::string text = describe_effects(task.value("effects", Json::array()));
  text += fmt::format("Task {} {}", plain(task["id"]),
                      rehearsed ? "was a dry run; nothing changed" : plain(task["state"]));
  text += task.contains("failure") ? ": " + plain(task["failure"]["message"]) + "\n" : ".\n";
  if (task.contains("outcomes") && !rehearsed) text += describe_outcomes(task);
  if (task["failures"].size() > 1 || task.contains("tolerated")) {
    for (const Json& failure : task["failures"]) {
      text += fmt::format("  {}: {}: {}\n", plain(failure["device"]), plain(failure["op"]),
                          plain(failure["message"]));
    }
  }
  for (const Json& rule : task.value("overridden", Json::array())) {
    text += fmt::format("Overrode {} ({})\n", plain(rule), plain(task["override_rules"]));
  }
  if (task.contains("setback")) text += "The rollback stopped: " + plain(task["setback"]) + "\n";
  const std::string activity = describe_activity(task);
  if (!activity.empty()) return text + "  " + activity + "\n";
  return task["state"] == "held" ? text + describe_way_back(task) : text;
}

std::string describe_steps(const Json& steps) {
  std::string text;
  for (const Json& step : steps) {
    text += fmt::format("{}. {}  {}{}{}{}\n", plain(step["step"]), plain(step["at"]), plain(step["op"]),
                        describe_arguments(step),
                        step.contains("undoes") ? ", undoing " + plain(step["undoes"]) : "",
                        step.contains("by") ? ", by " + plain(step["by"]) : "");
    const bool has_outcomes = step["role"] == "work" || step["role"] == "undo";
    for (const Json& device : step["devices"]) {
      text += fmt::format("    {}{}{}\n", plain(device["name"]),
                          has_outcomes ? ": " + plain(device["outcome"]) : "",
                          device.contains("message") ? ": " + plain(device["message"]) : "");
      text +=
          indented(device.value("commands", ""), "      ") + indented(device.value("output", ""), "      ");
    }
    if (step["role"] == "borrow") continue;
    for (const Json& change : step["changes"]) text += describe_change(change);
  }
  return text;
}

std::string describe_trail(const Json& task) {
  std::string text =
      fmt::format("{} {}\nBegun by {} at {}{}\n", plain(task["name"]),
                  fmt::join(task["arguments"].get<std::vector<std::string>>(), " "), plain(task["user"]),
                  plain(task["created"]), task.contains("ended") ? ", ended at " + plain(task["ended"]) : "");
  if (task.contains("takes_over")) text += "Takes over from task " + plain(task["takes_over"]) + "\n";
  if (task.contains("retry_of")) text += "Runs task " + plain(task["retry_of"]) + " again\n";
  for (const Json& lock : task["locks"]) text += "Lock: " + describe_lock(lock) + "\n";
  return text + describe_steps(task["steps"]) + describe_result(task);
}

std::string describe_tasks(const Json& listing) {
  if (listing["tasks"].empty()) return "No tasks.\n";
  std::vector<std::vector<std::string>> rows = {{"ID", "STATE", "NAME", "USER", "BEGUN", ""}};
  for (const Json& task : listing["tasks"]) {
    std::string note = describe_activity(task);
    if (note.empty() && task.contains("failure")) note = plain(task["failure"]["message"]);
    if (note.empty() && task["dry_run"] == true) note = "dry run";
    rows.push_back({plain(task["id"]), plain(task["state"]), plain(task["name"]), plain(task["user"]),
                    plain(task["created"]).substr(0, 19) + "Z", note.substr(0, note.find('\n'))});
  }
  return format_table(rows);
}

}  // namespace interlock::cli
