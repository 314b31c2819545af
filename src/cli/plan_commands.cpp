#include <csignal>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/output_files.hpp"
#include "cli/server_access.hpp"
#include "cli/task_watcher.hpp"
#include "planner/pddl.hpp"
#include "planner/report.hpp"
#include "sfp/parser.hpp"
#include "workflow/apply.hpp"
#include "workflow/p4_gate.hpp"

namespace interlock::cli {
namespace {

struct PlanOptions {
  std::string file;
  planner::Options solving;
  std::string format = "text";
  std::string folder;
  bool dry_run = false;
  std::optional<std::string> save;
  std::optional<std::string> expect;
  std::optional<std::int64_t> replans;
  std::optional<double> lock_timeout;
  double interval = 60;
  std::optional<std::int64_t> rounds;
};

void check_plan_options(const PlanOptions& options) {
  if (!(options.solving.time_limit > 0)) reject("--time-limit must be above zero");
  if (!(options.interval > 0 && options.interval < 1e9))
    reject("--interval must be a number of seconds above zero");
  if (options.replans && (*options.replans < 0 || *options.replans > 1000))
    reject("--replans must be from 0 to 1000");
  if (options.rounds && *options.rounds < 1) reject("--rounds must be at least 1");
  if (options.save && !options.dry_run) reject("--save goes with --dry-run");
  if (options.save) check_folder_of(*options.save);
  if (options.expect && options.dry_run) reject("--expect does not go with --dry-run");
}

// Calls use(model). A task that binds devices gets them, and its state, from the workspace.
template <typename Use>
int with_model(const PlanOptions& options, const Console& console, const Use& use) {
  check_plan_options(options);
  sfp::Program program;
  sfp::parse_file(program, options.file);
  if (program.bindings.empty()) return use(sfp::Model(program));
  client::Client client = connect(console);
  return use(workflow::Observation(client, options.file).model());
}

int print_plan(const PlanOptions& options, const Console& console, const sfp::Model& model,
               const planner::Plan& plan, std::string_view members = "") {
  const bool solved = plan.status == planner::Plan::Status::solved;
  if (console.json || options.format == "json") {
    print(to_json(model, plan, members) + "\n");
  } else if (options.format == "text") {
    print(printable(to_text(model, plan)));
  } else if (solved) {
    print(to_graphviz(model, plan));
  } else {
    say(to_text(model, plan));
  }
  return solved ? kDone : kNo;
}

int solve_task(const PlanOptions& options, const Console& console) {
  return with_model(options, console, [&](const sfp::Model& model) {
    return print_plan(options, console, model, planner::solve(model, options.solving));
  });
}

// Names and types in a task that binds devices depend on the inventory, and are left to `solve`.
int check_task(const PlanOptions& options, const Console& console) {
  sfp::Program program;
  sfp::parse_file(program, options.file);
  if (program.bindings.empty()) const sfp::Model model(program);
  console.result({{"valid", true}}, [&] { return options.file + ": no errors\n"; });
  return kDone;
}

int export_task(const PlanOptions& options, const Console& console) {
  return with_model(options, console, [&](const sfp::Model& model) {
    const planner::Pddl pddl = planner::to_pddl(model);
    const std::string domain = write_into(options.folder, "domain.pddl", pddl.domain);
    const std::string problem = write_into(options.folder, "problem.pddl", pddl.problem);
    console.result({{"domain", domain}, {"problem", problem}},
                   [&] { return fmt::format("Wrote {} and {}.\n", domain, problem); });
    return kDone;
  });
}

// What the steps will really do, which their names need not tell.
Json batches_json(const std::vector<workflow::Wave>& waves) {
  Json batches = Json::array();
  for (const workflow::Wave& wave : waves) {
    for (const workflow::Batch& batch : wave) {
      Json sets = Json::object();
      for (const auto& [key, value] : batch.writes) sets[key.device][key.attribute] = value;
      batches.push_back({{"steps", batch.steps},
                         {"devices", batch.devices},
                         {"calls", batch.calls},
                         {"sets", std::move(sets)}});
    }
  }
  return batches;
}

int rehearse_task(const PlanOptions& options, const Console& console) {
  client::Client client = connect(console);
  workflow::Observation observation(client, options.file);
  const planner::Plan plan = planner::solve(observation.model(), options.solving);
  const Json state = observation.state();
  // These find the steps that could not be run, or would be refused.
  const std::vector<workflow::Wave> waves = workflow::to_waves(observation, plan, client.workspace());
  workflow::ask_p4_gate(client, Path(options.file).filename(), observation.site(), waves);
  if (options.save && plan.status == planner::Plan::Status::solved) {
    write_file(*options.save, to_json(observation.model(), plan, to_text({{"state", state}})) + "\n");
  }
  return print_plan(options, console, observation.model(), plan, to_text({{"batches", batches_json(waves)}}));
}

workflow::Request request_of(const PlanOptions& options, const Console& console) {
  workflow::Request request = {.task = options.file, .solving = options.solving};
  request.replans = static_cast<int>(options.replans.value_or(options.expect ? 0 : request.replans));
  request.fields["name"] = Path(options.file).filename().string();
  if (options.lock_timeout) request.fields["lock_timeout"] = *options.lock_timeout;
  if (options.expect) {
    const Json& saved = request.expected.emplace(parse_json(read_file(*options.expect), *options.expect));
    if (!saved.is_object() || !saved.value("state", Json()).is_object() || !saved.contains("steps")) {
      reject("{} is not a plan saved with --dry-run --save", *options.expect);
    }
  }
  request.access = {[&] { return connect(console); },
                    [address = address_of(console)](std::int64_t task) {
                      return std::make_shared<TaskWatcher>(address, task);
                    }};
  request.say = say;
  return request;
}

Json outcome_json(const workflow::Outcome& outcome) {
  Json document = {{"status", outcome.failure ? "stopped" : "reached"},
                   {"steps_done", outcome.steps_done()},
                   {"replans", outcome.replans},
                   {"tasks", Json::array()}};
  for (const workflow::Result& result : outcome.results) {
    Json& task = document["tasks"].emplace_back(
        Json{{"id", result.task}, {"state", result.state}, {"steps", result.steps}});
    if (result.failure) task["failure"] = result.failure->what();
  }
  if (outcome.failure)
    document["error"] = {{"kind", name_of(outcome.failure->kind())}, {"message", outcome.failure->what()}};
  return document;
}

std::string outcome_text(const workflow::Outcome& outcome) {
  const std::string steps = count_of(outcome.steps_done(), "step");
  if (outcome.failure) return outcome.results.empty() ? "" : fmt::format("Stopped after {}.\n", steps);
  return outcome.results.empty() ? "The goal holds already.\n"
                                 : fmt::format("The goal holds after {}.\n", steps);
}

int outcome_status(const workflow::Outcome& outcome) {
  if (!outcome.failure) return kDone;
  say(fmt::format("interlock: {}", outcome.failure->what()));
  return exit_status(outcome.failure->kind());
}

int apply_task(const PlanOptions& options, const Console& console) {
  check_plan_options(options);
  if (options.dry_run) return rehearse_task(options, console);
  const workflow::Outcome outcome = workflow::apply(request_of(options, console));
  const int status = outcome_status(outcome);
  console.result(outcome_json(outcome), [&] { return outcome_text(outcome); });
  return status;
}

// False if it was told to stop meanwhile.
bool rest(double seconds) {
  sigset_t stops;
  sigemptyset(&stops);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  const auto whole = static_cast<std::time_t>(seconds);
  const timespec span = {whole, static_cast<long>((seconds - static_cast<double>(whole)) * 1e9)};
  sigprocmask(SIG_BLOCK, &stops, nullptr);
  const bool stopped = sigtimedwait(&stops, nullptr, &span) > 0;
  sigprocmask(SIG_UNBLOCK, &stops, nullptr);
  return !stopped;
}

int watch_task(const PlanOptions& options, const Console& console) {
  check_plan_options(options);
  workflow::Request request = request_of(options, console);
  request.solving.recover = true;
  std::int64_t rounds = 0;
  std::int64_t corrections = 0;
  workflow::Outcome outcome;
  int status = kDone;
  do {
    outcome = workflow::apply(request);
    status = outcome_status(outcome);
    corrections += outcome.steps_done() > 0 ? 1 : 0;
    if (!outcome.results.empty()) say(outcome.failure ? "The drift remains." : "The drift is corrected.");
    ++rounds;
  } while (rounds != options.rounds && status != kNeedsPerson && (status != kBadInput || rounds > 1) &&
           rest(options.interval));
  console.result({{"rounds", rounds}, {"corrections", corrections}, {"last", outcome_json(outcome)}}, [&] {
    return fmt::format("{}, with {}.\n", count_of(rounds, "round"), count_of(corrections, "correction"));
  });
  return status;
}

// Each builds on the one before.
Command on_task(Command command, PlanOptions& options) {
  return command.required("TASK", &options.file, "An SFp file");
}

Command solving(Command command, PlanOptions& options) {
  return on_task(command, options)
      .option("--time-limit SECONDS", &options.solving.time_limit, "Seconds to search for (default: 60)");
}

Command running(Command command, PlanOptions& options) {
  return solving(command, options)
      .option("--replans", &options.replans, "How often to plan again after a failure (default: 3)")
      .option("--lock-timeout SECONDS", &options.lock_timeout,
              "Seconds to wait for a lock or a rule (default: 900)");
}

}  // namespace

void add_plan_commands(Command& root) {
  const std::string recover = "Allow a start that breaks constraints, and mend them first";
  const auto options = std::make_shared<PlanOptions>();
  Command plan = root.subcommand("plan", "Find a safe order of steps from a goal, and carry it out");
  solving(plan.subcommand("solve", "Print a workflow that reaches the goal safely"), *options)
      .option("--recover", &options->solving.recover, recover)
      .choice("--format", &options->format, {"text", "json", "dot"}, "Text in waves, JSON or Graphviz")
      .example("interlock plan solve examples/plans/switch.sfp")
      .example("interlock plan solve --format dot examples/plans/switch.sfp | dot -Tsvg > workflow.svg")
      .action(options, solve_task);
  on_task(plan.subcommand("check", "Look for errors in a task, with no workspace and no search"), *options)
      .example("interlock plan check examples/plans/upgrade.sfp")
      .action(options, check_task);
  on_task(plan.subcommand("export", "Write the task as PDDL, for other planners"), *options)
      .required("-o,--output DIR", &options->folder, "The folder for domain.pddl and problem.pddl")
      .example("interlock plan export examples/plans/switch.sfp -o pddl")
      .action(options, export_task);
  running(plan.subcommand("apply", "Observe the network, plan, and run the workflow as tasks"), *options)
      .option("--dry-run", &options->dry_run, "Print the workflow, and run nothing")
      .option("--save FILE", &options->save, "With --dry-run: save it to this file")
      .option("--expect FILE", &options->expect, "Refuse to run anything but this saved workflow")
      .option("--recover", &options->solving.recover, recover)
      .example("interlock plan apply --dry-run --save plan.json upgrade.sfp")
      .example("interlock plan apply --expect plan.json upgrade.sfp")
      .action(options, apply_task);
  running(plan.subcommand("watch", "Apply the task again and again, to correct drift"), *options)
      .option("--interval SECONDS", &options->interval, "Seconds between rounds (default: 60)")
      .option("--rounds", &options->rounds, "Stop after this many (default: at Ctrl-C)")
      .example("interlock plan watch --interval 300 services.sfp")
      .action(options, watch_task);
}

}  // namespace interlock::cli
