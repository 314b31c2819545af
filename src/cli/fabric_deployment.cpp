// `fabric deploy` and `withdraw`.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/fabric_commands.hpp"
#include "cli/fabric_input.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"
#include "cli/task_watcher.hpp"
#include "rollout/deployment.hpp"
#include "rollout/fabric_functions.hpp"

namespace interlock::cli {
namespace {

struct DeployOptions {
  std::string routes;
  std::string select;
  rollout::AddressChoice addresses;
  DeviceChoice devices;
  bool dry_run = false;
  std::string on_failure = "hold";
  std::optional<double> lock_timeout;
};

using FabricSteps = std::function<Json(client::Client&, std::int64_t task)>;

// The task's report, with what the steps returned as `fabric`.
Json run_fabric_steps(client::Client& client, const Json& fields, const FabricSteps& steps) {
  const std::int64_t task = client.begin_task(fields);
  const TaskWatcher watcher(client.address(), task);
  Json result;
  try {
    result = steps(client, task);
  } catch (const Error& error) {
    const Json cause = {{"kind", name_of(error.kind())}, {"message", error.what()}};
    return client.post(client::task_path(task, "/abort?detail=outcomes"), cause);
  }
  Json report = client.post(client::task_path(task, "/commit?detail=outcomes"), Json::object());
  report["fabric"] = std::move(result);
  return report;
}

// A dry run's commands fill pages, so only --json has them.
std::string describe_deployment(const Json& task) {
  const Json& done = task["fabric"];
  const bool dry = task["dry_run"];
  std::string text =
      dry ? "Dry run: nothing was changed. Add --json for each router's commands.\n" : describe_result(task);
  if (done.contains("withdrawn"))
    return text + fmt::format("{} from {}.\n", dry ? "Would withdraw" : "Withdrew",
                              count_of(done["withdrawn"].size(), "router"));
  text += fmt::format("{} on {}: {} {} in {}.\n", count_of(done["layers"], "layer"),
                      count_of(done["addresses"].size(), "router"), count_of(done["entries"], "route"),
                      dry ? "would change" : "changed", count_of(done["rounds"].size(), "round"));
  const auto first = done["addresses"].begin();
  return text + (done.contains("dscp") ? fmt::format("DSCP by layer: {}\n",
                                                     fmt::join(done["dscp"].get<std::vector<int>>(), " "))
                                       : fmt::format("Addresses of {} by layer: {}\n", first.key(),
                                                     fmt::join(first->get<std::vector<std::string>>(), " ")));
}

int run_fabric_task(const DeployOptions& options, const Console& console, Json fields,
                    const FabricSteps& steps) {
  constexpr int kMostTries = 100;
  client::Client client = connect(console);
  for (const Path& file : rollout::provide_fabric_functions(client.workspace().root()))
    say("wrote " + file.string());
  fields.update({{"dry_run", options.dry_run}, {"on_failure", options.on_failure}});
  if (options.lock_timeout) fields["lock_timeout"] = *options.lock_timeout;
  for (int tries = 1;; ++tries) {
    const Json task = run_fabric_steps(client, fields, steps);
    const std::optional<Error> failure = client::failure_of(task);
    fields["retry_of"] = task["id"];
    if (failure && failure->kind() == Error::Kind::retry && tries < kMostTries) continue;
    const bool as_message = failure && (console.json || failure->kind() == Error::Kind::input);
    if (as_message) say(fmt::format("interlock: {}", failure->what()));
    console.result(task, [&] {
      return as_message ? "" : failure ? describe_result(task) : describe_deployment(task);
    });
    return failure ? exit_status(failure->kind()) : kDone;
  }
}

int deploy_fabric(const DeployOptions& options, const Console& console) {
  const LoadedFabric routes = load_routes(options.routes, console);
  rollout::AddressChoice choice = options.addresses;
  if (!options.select.empty()) choice.select = options.select;
  return run_fabric_task(options, console, {{"name", "fabric deploy"}, {"arguments", {options.routes}}},
                         [&](client::Client& client, std::int64_t task) {
                           return rollout::deploy(client, task, routes.topology, *routes.tables, choice);
                         });
}

int withdraw_fabric(const DeployOptions& options, const Console& console) {
  return run_fabric_task(options, console,
                         {{"name", "fabric withdraw"}, {"arguments", {options.devices.pattern}}},
                         [&](client::Client& client, std::int64_t task) {
                           return rollout::withdraw(client, task, options.devices.selector());
                         });
}

}  // namespace

void add_fabric_deployment(Command& fabric) {
  const auto options = std::make_shared<DeployOptions>();
  Command deploy =
      fabric.subcommand("deploy", "Put layers on the workspace's routers, as one task that loses no packet");
  deploy.required("ROUTES", &options->routes, "A file from `fabric route`")
      .choice("--select", &options->select, {"dscp", "address"},
              "What chooses a packet's layer (default: as deployed, else dscp)")
      .option("--prefix", &options->addresses.prefix,
              "The fabric's addresses (default: as deployed, else 10.128.0.0/10)")
      .option("--subnet-length", &options->addresses.subnet_length,
              "Of each router's part of them (default: as deployed, else 24)")
      .example("interlock fabric deploy routes.json --dry-run")
      .action(options, deploy_fabric);
  Command withdraw = fabric.subcommand("withdraw", "Take the layers, and their addresses, off routers");
  withdraw.required("PATTERN", &options->devices.pattern, "The routers").action(options, withdraw_fabric);
  for (Command* command : {&deploy, &withdraw}) {
    command->option("--dry-run", &options->dry_run, "Work out the changes, and make none")
        .choice("--on-failure", &options->on_failure, {"hold", "rollback"},
                "Wait for a person (the default), or roll back")
        .option("--lock-timeout", &options->lock_timeout, "Seconds to wait for the routers' lock");
  }
}

}  // namespace interlock::cli
