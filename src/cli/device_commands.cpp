#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/text.hpp"
#include "cli/command_task.hpp"
#include "cli/commands.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"

namespace interlock::cli {
namespace {

struct DeviceOptions {
  DeviceChoice devices;
  CommandTask task;

  // Of `device config`.
  std::string path = "/";
  bool xml = false;
  std::optional<std::string> merge;
  std::optional<std::string> replace;
  bool remove = false;
};

// Sends the requests about the chosen devices as one task. Its report gets the members of the last answer.
Json run_requests(const DeviceOptions& options, const Console& console, const std::string& name,
                  const std::vector<std::pair<std::string, Json>>& requests, bool snapshot = false) {
  client::Client client = connect(console);
  Json fields = {{"name", name}, {"arguments", {options.devices.pattern}}};
  if (snapshot) fields["dry_run"] = true;
  Json selector = options.devices.selector();
  selector["snapshot"] = snapshot;
  return options.task.run(client, fields, [&](client::OwnTask& task) {
    const Json region = task.open(selector);
    Json answer;
    for (auto [operation, request] : requests) {
      request["region"] = region;
      answer = task.call(operation, request);
    }
    return answer;
  });
}

int run_sync_from(const DeviceOptions& options, const Console& console) {
  Json task = run_requests(options, console, "device sync-from", {{"apply", {{"function", "sync_from"}}}});
  if (!console.json && task.contains("results")) {
    for (const auto& [device, adopted] : task["results"].items()) {
      if (plain(adopted).empty()) continue;
      print(printable(fmt::format("{}:\n{}", device, indented(plain(adopted), "  "))));
    }
  }
  return report_task(console, task);
}

int run_sync_to(const DeviceOptions& options, const Console& console) {
  return report_task(
      console, run_requests(options, console, "device sync-to", {{"apply", {{"function", "sync_to"}}}}));
}

int compare_devices(const DeviceOptions& options, const Console& console, bool is_check) {
  Json answer = Json::parse(connect(console).post_as_user(
      "/exec", {{"devices", options.devices.selector()}, {"function", "diff"}}));
  std::string text;
  Json& drifted = answer["drifted"] = Json::array();
  std::size_t unread = 0;
  for (const Json& device : answer["devices"]) {
    if (device["outcome"] == "changed") {
      drifted.push_back(device["name"]);
      text += fmt::format("{}: drifted\n{}", plain(device["name"]),
                          is_check ? "" : indented(plain(device["output"]), "  "));
    } else if (device["outcome"] != "unchanged") {
      ++unread;
      text += fmt::format("{}: cannot be compared: {}\n", plain(device["name"]), plain(device["message"]));
    }
  }
  const std::size_t count = answer["devices"].size();
  text += fmt::format("{} of {} in sync.\n", count - drifted.size() - unread, count_of(count, "device"));
  console.result(answer, [&] { return text; });
  return unread > 0 || (is_check && !drifted.empty()) ? kNo : kDone;
}

int run_device_diff(const DeviceOptions& options, const Console& console) {
  return compare_devices(options, console, false);
}

int run_device_check(const DeviceOptions& options, const Console& console) {
  return compare_devices(options, console, true);
}

int show_config(const DeviceOptions& options, const Console& console) {
  const Json task =
      run_requests(options, console, "device config",
                   {{"config", {{"operation", "get"}, {"path", options.path}, {"xml", options.xml}}}}, true);
  if (const auto failure = client::failure_of(task)) throw Error(*failure);
  console.result({{"devices", task["values"]}}, [&] {
    std::string text;
    for (const auto& [device, value] : task["values"].items()) {
      const std::string own = options.xml && value.is_string() ? plain(value) : value.dump(2) + "\n";
      text += task["values"].size() == 1 ? own : fmt::format("{}:\n{}", device, indented(own, "  "));
    }
    return text;
  });
  return kDone;
}

int run_device_config(const DeviceOptions& options, const Console& console) {
  const std::optional<std::string>& file = options.merge ? options.merge : options.replace;
  if ((options.merge && options.replace) || (file && options.remove))
    reject("give one of --merge, --replace and --delete");
  if (!file && !options.remove) return show_config(options, console);
  if (options.remove && options.path == "/") reject("--delete needs the PATH of what to delete");
  Json edit = {{"operation", options.remove  ? "delete"
                             : options.merge ? "merge"
                                             : "replace"},
               {"path", options.path}};
  if (file) edit.update({{"source", *file}, {"value", utf8_text(read_file(*file), *file)}});
  return report_task(console, run_requests(options, console, "device config",
                                           {{"config", edit}, {"apply", {{"function", "push"}}}}));
}

}  // namespace

void add_device_commands(Command& root) {
  const auto options = std::make_shared<DeviceOptions>();
  Command group = root.subcommand("device", "Compare devices with the store, and bring the two together");
  const auto add = [&](const std::string& name, const std::string& summary, bool is_task) {
    Command command = group.subcommand(name, summary);
    options->devices.add_filter_options(command);
    if (is_task) options->task.add_options(command);
    return command;
  };
  add("check", "Exit with 1 if any device has drifted from the store", false)
      .option("PATTERN", &options->devices.pattern, "The devices (default: all)")
      .example("interlock device check --group spines")
      .action(options, run_device_check);
  add("diff", "Show how devices differ from the store", false)
      .option("PATTERN", &options->devices.pattern, "The devices (default: all)")
      .example("interlock device diff 'leaf.*'")
      .action(options, run_device_diff);
  add("sync-from", "Accept what the devices have into the store", true)
      .option("PATTERN", &options->devices.pattern, "The devices (default: all)")
      .example("interlock device sync-from leaf1")
      .action(options, run_sync_from);
  add("sync-to", "Give devices what the store has, overwriting changes made by hand", true)
      .required("PATTERN", &options->devices.pattern, "The devices")
      .example("interlock device sync-to --dry-run 'leaf.*'")
      .action(options, run_sync_to);
  add("config", "Show the YANG config trees in the store, or edit and push them", true)
      .required("PATTERN", &options->devices.pattern, "The devices")
      .option("PATH", &options->path, "A place in the tree (default: all of it)")
      .option("--xml", &options->xml, "Show XML instead of RFC 7951 JSON")
      .option("--merge FILE", &options->merge, "Merge this XML or JSON file, and push")
      .option("--replace FILE", &options->replace, "Replace what is at PATH with this file, and push")
      .option("--delete", &options->remove, "Delete what is at PATH, and push")
      .example("interlock device config r1 \"/ietf-interfaces:interfaces/interface[name='eth0']\"")
      .example("interlock device config 'r.*' --merge ntp.xml --dry-run")
      .action(options, run_device_config);
}

}  // namespace interlock::cli
