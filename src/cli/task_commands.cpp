#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"
#include "cli/task_watcher.hpp"

namespace interlock::cli {
namespace {

struct TaskOptions {
  std::int64_t id = 0;
  std::optional<std::string> devices;
  bool assume_ended = false;
  bool skip_irreversible = false;
  std::string override_rules;
  bool open = false;
  std::optional<std::int64_t> last;
};

int list_tasks(const TaskOptions& options, const Console& console) {
  if (options.last && *options.last < 1) reject("--last must be at least 1");
  client::Client client = connect(console);
  const Json answer = options.open ? client.get("/tasks?open") : client.list_tasks(options.last);
  console.result(answer, [&] { return describe_tasks(answer); });
  return kDone;
}

int show_task(const TaskOptions& options, const Console& console) {
  print_answer(console, connect(console).get_text(client::task_path(options.id, "?detail=steps")),
               describe_trail);
  return kDone;
}

Json act_on_task(const TaskOptions& options, const Console& console, std::string_view action) {
  Json fields = {{"assume_ended", options.assume_ended},
                 {"skip_irreversible", options.skip_irreversible},
                 {"override_rules", options.override_rules}};
  if (options.devices) fields["devices"]["pattern"] = *options.devices;
  client::Client client = connect(console);
  const TaskWatcher watcher(client.address(), options.id);
  Json task = Json::parse(client.post_as_user(client::task_path(options.id, action), fields));
  console.result(task, [&] {
    Json brief = task;
    if (action != "/cancel") {
      brief.erase("failure");
      brief["failures"].clear();
    }
    return describe_result(brief);
  });
  return task;
}

int roll_back_task(const TaskOptions& options, const Console& console) {
  return act_on_task(options, console, "/rollback").contains("setback") ? kNeedsPerson : kDone;
}

int release_task(const TaskOptions& options, const Console& console) {
  act_on_task(options, console, "/release");
  return kDone;
}

int cancel_task(const TaskOptions& options, const Console& console) {
  return act_on_task(options, console, "/cancel")["state"] == "held" ? kNeedsPerson : kDone;
}

std::string describe_lock_tree(const Json& nodes, const std::string& margin) {
  std::string text;
  for (const Json& node : nodes) {
    text += margin + plain(node["region"]);
    for (const auto& [role, verb] : {std::pair("holders", "holds"), std::pair("waiters", "wants")}) {
      for (const Json& claim : node[role])
        text += fmt::format("  [task {} {} {}]", plain(claim["task"]), verb, plain(claim["mode"]));
    }
    text += "\n" + describe_lock_tree(node["children"], margin + "  ");
  }
  return text;
}

std::string describe_locks(const Json& locks) {
  std::string text = locks["tree"].empty() ? "No locks.\n" : describe_lock_tree(locks["tree"], "");
  for (const Json& waiter : locks["waiters"]) {
    text +=
        fmt::format("Task {} waits for task {}, to lock {}\n", plain(waiter["task"]),
                    list_some(waiter["waits_for"].get<std::vector<std::int64_t>>()), plain(waiter["region"]));
  }
  return text;
}

}  // namespace

void add_task_commands(Command& root) {
  const auto options = std::make_shared<TaskOptions>();
  Command task =
      root.subcommand("task", "List tasks, read their audit trails, and roll back, release or cancel them");
  const auto on_one = [&](const std::string& name, const std::string& summary) {
    return task.subcommand(name, summary)
        .required("ID", &options->id, "The task")
        .example("interlock task " + name + " 12");
  };
  task.subcommand("list", "List tasks, oldest first")
      .option("--open", &options->open, "Only those that are waiting, running or held")
      .option("--last", &options->last, "Only the latest this many")
      .example("interlock task list --open")
      .action(options, list_tasks);
  on_one("show", "Show who did what and when, and the way back if it is held").action(options, show_task);
  on_one("rollback", "Run a held task's rollback plan, or what is left of it")
      .option("--devices PATTERN", &options->devices, "Only the devices that match this pattern")
      .option("--assume-ended", &options->assume_ended, "You have seen that operations in doubt have ended")
      .option("--skip-irreversible", &options->skip_irreversible,
              "Undo the rest, and mark those devices out of sync")
      .option("--override-rules REASON", &options->override_rules,
              "Break the global rules if need be, for this reason")
      .action(options, roll_back_task);
  on_one("release", "Accept a held task's devices as they are, and mark them out of sync")
      .option("--devices PATTERN", &options->devices, "Only the devices that match this pattern")
      .option("--override-rules REASON", &options->override_rules,
              "Break the global rules if need be, for this reason")
      .action(options, release_task);
  on_one("cancel", "Stop a task once the operations that are running have ended")
      .action(options, cancel_task);

  root.subcommand("locks", "Show who holds and who waits, in the tree of regions")
      .example("interlock locks")
      .action([](const Console& console) {
        print_answer(console, connect(console).get_text("/locks"), describe_locks);
        return kDone;
      });
}

}  // namespace interlock::cli
