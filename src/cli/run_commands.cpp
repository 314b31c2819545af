#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/detach.hpp"
#include "cli/output_files.hpp"
#include "cli/script.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"

namespace interlock::cli {
namespace {

struct RunOptions {
  std::string file;
  std::vector<std::string> arguments;
  bool dry_run = false;
  std::string on_failure = "hold";
  bool urgent = false;
  bool assume_ended = false;
  std::optional<double> lock_timeout;
  std::int64_t failure_budget = 0;
  std::optional<std::int64_t> take_over;
  std::string override_rules;
  std::optional<std::string> save;
  std::optional<std::string> expect;
  std::optional<std::int64_t> each;
  std::optional<std::string> over;
  std::optional<std::int64_t> resume;
  std::optional<double> lease;
  bool detach = false;
};

// Python would find only a syntax error in a goal or a playbook.
void check_is_script(const Path& file) {
  if (!is_regular_file(file)) reject("{}: there is no such script", file.string());
  if (file.extension() == ".sfp")
    reject("{} is a goal, not a script; `interlock plan apply` runs it", file.string());
  if (file.extension() == ".yml" || file.extension() == ".yaml")
    reject("{} is not a script; a playbook runs as the `program` of a device function", file.string());
}

void check_run_options(const RunOptions& options) {
  check_is_script(options.file);
  if (options.save && !options.dry_run) reject("--save goes with --dry-run");
  if (options.save) check_folder_of(*options.save);
  if (options.lease && !(*options.lease >= 1)) reject("--lease must be at least a second");
  if (options.each && *options.each < 1) reject("--each needs at least one device to a batch");
  if ((options.over || options.resume) && !options.each) reject("--over and --resume go with --each");
  if (options.each && (options.save || options.expect))
    reject("--save and --expect describe one task, so not with --each");
}

Json task_fields(const RunOptions& options) {
  Json fields = {{"name", Path(options.file).filename().string()},
                 {"arguments", options.arguments},
                 {"dry_run", options.dry_run},
                 {"on_failure", options.on_failure},
                 {"urgent", options.urgent},
                 {"assume_ended", options.assume_ended},
                 {"override_rules", options.override_rules},
                 {"failure_budget", options.failure_budget}};
  if (options.lock_timeout) fields["lock_timeout"] = *options.lock_timeout;
  if (options.lease) fields["lease"] = *options.lease;
  if (options.take_over) fields["take_over"] = *options.take_over;
  if (options.each) fields["each"] = *options.each;
  if (options.over) fields["over"]["pattern"] = *options.over;
  if (options.resume) fields["follows"] = *options.resume;
  if (options.expect) {
    const Json saved = parse_json(read_file(*options.expect), *options.expect);
    if (!saved.is_object() || !saved.value("effects", Json()).is_array()) {
      reject("{} is not a dry run saved with --save", *options.expect);
    }
    fields["expect"] = saved["effects"];
  }
  return fields;
}

// One task for each batch, until all are done or one is not clean.
int run_rollout(const Console& console, client::Client& client, const Script& script, Json fields) {
  Json ids = Json::array();
  while (true) {
    Json task = run_script(console, client, script, fields);
    ids.push_back(task["id"]);
    const std::size_t remaining = task["batch"]["remaining"];
    if (status_of_task(task) != kDone || remaining == 0) {
      task["batches"] = ids;
      const int status = report_task(console, task);
      if (status != kDone && !task["batch"]["devices"].empty()) {
        say(fmt::format(
            "The rollout stopped with {} not begun. Once task {} has ended, run it again with --resume {}.",
            count_of(remaining, "device"), plain(task["id"]), plain(task["id"])));
      }
      return status;
    }
    if (!console.json) print(printable(describe_result(task)));
    say(count_of(remaining, "device") + " to go");
    fields["follows"] = task["id"];
  }
}

int run_task(const RunOptions& options, const Console& console) {
  check_run_options(options);
  Script script = {{options.file}};
  script.command.insert(script.command.end(), options.arguments.begin(), options.arguments.end());
  const Json fields = task_fields(options);
  if (options.detach) {
    if (const std::optional<int> status = detach(console, script.on_begin)) return *status;
  }
  client::Client client = connect(console);
  if (options.each) return run_rollout(console, client, script, fields);
  if (options.expect && !options.dry_run) {
    // The task is checked step by step too, but a difference found now leaves no device half done.
    Json rehearsal = fields;
    rehearsal["dry_run"] = true;
    const Json rehearsed = run_script(console, client, {script.command, true}, rehearsal);
    if (status_of_task(rehearsed) != kDone) return report_task(console, rehearsed);
  }
  const Json task = run_script(console, client, script, fields);
  if (options.save && status_of_task(task) == kDone) {
    write_file(*options.save, Json({{"effects", task["effects"]}}).dump(2) + "\n");
  }
  return report_task(console, task);
}

struct ExecOptions {
  DeviceChoice devices;
  std::vector<std::string> words;
  std::optional<double> timeout;
};

std::string describe_answers(const Json& answer) {
  std::string text;
  for (const Json& device : answer["devices"]) {
    text += fmt::format("{}:{}\n{}", plain(device["name"]),
                        plain(device["message"]).empty()
                            ? ""
                            : fmt::format(" {}: {}", plain(device["outcome"]), plain(device["message"])),
                        indented(plain(device["output"]), "  "));
  }
  return text;
}

int run_exec(const ExecOptions& options, const Console& console) {
  const std::vector<std::string>& words = options.words;
  Json fields = {{"devices", options.devices.selector()}};
  if (words[0].starts_with("f_")) {
    fields["function"] = words[0];
    fields["arguments"] = read_assignments({words.begin() + 1, words.end()});
  } else {
    fields["function"] = "exec";
    fields["arguments"]["command"] = fmt::to_string(fmt::join(words, " "));
  }
  if (options.timeout) fields["timeout"] = *options.timeout;
  const Json answer = Json::parse(connect(console).post_as_user("/exec", fields));
  console.result(answer, [&] { return describe_answers(answer); });
  const auto went_wrong = [](const Json& device) {
    return device["outcome"] == "failed" || device["outcome"] == "unknown";
  };
  return std::ranges::any_of(answer["devices"], went_wrong) ? kNo : kDone;
}

}  // namespace

void add_run_commands(Command& root) {
  const auto run = std::make_shared<RunOptions>();
  root.subcommand("run", "Run a script as one transaction")
      .required("FILE", &run->file, "A Python or .occam script, or any executable")
      .option("ARG", &run->arguments,
              "Its arguments; put -- before any that are also options here, or that resemble --dry-run")
      .option("--dry-run", &run->dry_run, "Show the changes and device commands, and make none")
      .option("--save FILE", &run->save, "With --dry-run: save them to this file")
      .option("--expect FILE", &run->expect, "Refuse to do anything but what this saved dry run shows")
      .choice("--on-failure", &run->on_failure, {"hold", "rollback"},
              "Wait for a person (the default), or roll back")
      .option("--detach", &run->detach, "Return once the task has begun, and let it outlive the terminal")
      .option("--lease SECONDS", &run->lease,
              "Seconds until a team's server gives up a task that it hears nothing of (default: 60)")
      .option("--urgent", &run->urgent, "Go ahead of other waiting tasks")
      .option("--lock-timeout SECONDS", &run->lock_timeout, "Seconds to wait for a lock (default: 900)")
      .option("--failure-budget", &run->failure_budget, "Go on without up to this many devices that fail")
      .option("--each", &run->each, "Make one task for each batch of this many devices")
      .option("--over PATTERN", &run->over,
              "With --each: the devices to go through (default: the script's first region)")
      .option("--resume ID", &run->resume, "With --each: go on from the batch of this task")
      .option("--take-over ID", &run->take_over, "In an emergency, take devices from this held task")
      .option("--override-rules REASON", &run->override_rules,
              "In an emergency, break the global rules, for this reason")
      .option("--assume-ended", &run->assume_ended, "You have seen that operations in doubt have ended")
      .example("interlock run upgrade.py 9.2")
      .example(
          "interlock run --dry-run --save plan.json upgrade.py 9.2 && interlock run --expect plan.json "
          "upgrade.py 9.2")
      .example("interlock run --each 4 upgrade.py 9.2")
      .action(run, run_task);

  const auto exec = std::make_shared<ExecOptions>();
  Command command = root.subcommand("exec", "Run a read-only command on many devices, with no lock");
  exec->devices.add_filter_options(command);
  command.required("PATTERN", &exec->devices.pattern, "The devices")
      .required("COMMAND", &exec->words,
                "A command that only reads, or a test function with NAME=VALUE arguments")
      .option("--timeout SECONDS", &exec->timeout, "Seconds that each device has to answer")
      .example("interlock exec 'spine.*' show bgp summary")
      .example("interlock exec --where role=leaf '.*' f_ping_test")
      .action(exec, run_exec);
}

}  // namespace interlock::cli
