#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"
#include "cli/task_watcher.hpp"

namespace interlock::cli {
namespace {

struct DeviceOptions {
  DeviceChoice devices;
  bool dry_run = false;
  std::optional<double> lock_timeout;

  // Of `device config`.
  std::string path = "/";
  bool xml = false;
  std::optional<std::string> merge;
  std::optional<std::string> replace;
  bool remove = false;
};

// A task on the chosen devices.
class DeviceTask {
 public:
  DeviceTask(const Console& console, const DeviceOptions& options, const std::string& name,
             bool snapshot = false)
      : client_(connect(console)) {
    Json fields = {{"name", name},
                   {"arguments", Json::array({options.devices.pattern})},
                   {"dry_run", options.dry_run || snapshot}};
    if (options.lock_timeout) fields["lock_timeout"] = *options.lock_timeout;
    id_ = client_.begin_task(std::move(fields));
    selector_ = options.devices.selector();
    selector_["snapshot"] = snapshot;
  }

  // Sends the requests until one fails, and ends the task. Its report gets the last answer as "answer".
  Json run(const std::vector<std::pair<std::string, Json>>& requests) {
    const TaskWatcher watcher(client_.address(), id_);
    Json answer;
    try {
      const Json region = post("regions", selector_);
      for (auto [operation, fields] : requests) {
        fields.update(region);
        answer = post(operation, fields);
        client::throw_if_error(answer);
      }
    } catch (const Error& error) {
      return post("abort?detail=outcomes", {{"kind", name_of(error.kind())}, {"message", error.what()}});
    }
    Json task = post("commit?detail=outcomes", Json::object());
    task.update(answer);
    return task;
  }

 private:
  Json post(const std::string& operation, const Json& fields) {
    return client_.post(client::task_path(id_, "/" + operation), fields);
  }

  client::Client client_;
  std::int64_t id_;
  Json selector_;
};

int report_device_task(const Console& console, const Json& task) {
  const std::optional<Error> failure = client::failure_of(task);
  const bool only_a_message = failure && task["state"] == "aborted" && task["failures"].size() <= 1;
  if (only_a_message || (failure && console.json)) say(fmt::format("interlock: {}", failure->what()));
  console.result(task, [&] { return only_a_message ? "" : describe_result(task); });
  return failure ? exit_status(failure->kind()) : kDone;
}

int run_sync_from(const DeviceOptions& options, const Console& console) {
  Json task = DeviceTask(console, options, "device sync-from").run({{"apply", {{"function", "sync_from"}}}});
  if (!console.json && task.contains("results")) {
    for (const auto& [device, adopted] : task["results"].items()) {
      if (plain(adopted).empty()) continue;
      print(printable(fmt::format("{}:\n{}", device, indented(plain(adopted), "  "))));
    }
  }
  return report_device_task(console, task);
}

int run_sync_to(const DeviceOptions& options, const Console& console) {
  return report_device_task(
      console, DeviceTask(console, options, "device sync-to").run({{"apply", {{"function", "sync_to"}}}}));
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
      DeviceTask(console, options, "device config", true)
          .run({{"config", {{"operation", "get"}, {"path", options.path}, {"xml", options.xml}}}});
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
  return report_device_task(console, DeviceTask(console, options, "device config")
                                         .run({{"config", edit}, {"apply", {{"function", "push"}}}}));
}

}  // namespace

void add_device_commands(Command& root) {
  const auto options = std::make_shared<DeviceOptions>();
  Command group = root.subcommand("device", "Compare devices with the store, and bring the two together");
  const auto add = [&](const std::string& name, const std::string& summary, bool is_task) {
    Command command = group.subcommand(name, summary);
    options->devices.add_filter_options(command);
    if (!is_task) return command;
    return command.option("--dry-run", &options->dry_run, "Show what would change, and change nothing")
        .option("--lock-timeout", &options->lock_timeout, "Seconds to wait for a lock (default 900)");
  };
  add("check", "Exit with 1 if any device has drifted from the store", false)
      .option("PATTERN", &options->devices.pattern, "The devices (default: all)")
      .action(options, run_device_check);
  add("diff", "Show how devices differ from the store", false)
      .option("PATTERN", &options->devices.pattern, "The devices (default: all)")
      .action(options, run_device_diff);
  add("sync-from", "Accept what the devices have into the store", true)
      .option("PATTERN", &options->devices.pattern, "The devices (default: all)")
      .action(options, run_sync_from);
  add("sync-to", "Give devices what the store has, overwriting changes made by hand", true)
      .required("PATTERN", &options->devices.pattern, "The devices")
      .example("interlock device sync-to --dry-run 'leaf.*'")
      .action(options, run_sync_to);
  add("config", "Show the YANG config trees in the store, or edit and push them", true)
      .required("PATTERN", &options->devices.pattern, "The devices")
      .option("PATH", &options->path, "A place in the tree (default: all of it)")
      .option("--xml", &options->xml, "Show XML instead of RFC 7951 JSON")
      .option("--merge", &options->merge, "Merge this XML or JSON file, and push")
      .option("--replace", &options->replace, "Replace what is at PATH with this file, and push")
      .option("--delete", &options->remove, "Delete what is at PATH, and push")
      .example("interlock device config r1 \"/ietf-interfaces:interfaces/interface[name='eth0']\"")
      .example("interlock device config 'r.*' --merge ntp.xml --dry-run")
      .action(options, run_device_config);
}

}  // namespace interlock::cli
