// `fabric deploy` and `withdraw`.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command_task.hpp"
#include "cli/fabric_commands.hpp"
#include "cli/fabric_input.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"
#include "rollout/deployment.hpp"
#include "rollout/fabric_functions.hpp"

namespace interlock::cli {
namespace {

struct DeployOptions {
  std::string routes;
  std::string select;
  rollout::AddressChoice addresses;
  DeviceChoice devices;
  CommandTask task;
  std::string on_failure = "hold";
};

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
                    const std::function<Json(client::OwnTask&)>& steps) {
  client::Client client = connect(console);
  std::vector<Path> provided;
  if (const auto& workspace = client.address().workspace)
    provided = rollout::provide_fabric_functions(workspace->root());
  fields["on_failure"] = options.on_failure;
  const Json task = options.task.run(
      client, fields, [&](client::OwnTask& own) { return Json::object({{"fabric", steps(own)}}); });
  const int status = status_of_task(task);
  for (const Path& file : provided) {
    if (status == kBadInput) {  // Which promises that nothing changed.
      std::filesystem::remove(file);
    } else {
      say("Wrote " + file.string());
    }
  }
  if (status != kDone) return report_task(console, task);
  console.result(task, [&] { return describe_deployment(task); });
  return kDone;
}

int deploy_fabric(const DeployOptions& options, const Console& console) {
  const LoadedFabric routes = load_routes(options.routes, console);
  rollout::AddressChoice choice = options.addresses;
  if (!options.select.empty()) choice.select = options.select;
  return run_fabric_task(
      options, console, {{"name", "fabric deploy"}, {"arguments", {options.routes}}},
      [&](client::OwnTask& task) { return rollout::deploy(task, routes.topology, *routes.tables, choice); });
}

int withdraw_fabric(const DeployOptions& options, const Console& console) {
  return run_fabric_task(
      options, console, {{"name", "fabric withdraw"}, {"arguments", {options.devices.pattern}}},
      [&](client::OwnTask& task) { return rollout::withdraw(task, options.devices.selector()); });
}

}  // namespace

void add_fabric_deployment(Command& fabric) {
  const auto options = std::make_shared<DeployOptions>();
  Command deploy =
      fabric.subcommand("deploy", "Put layers on the workspace's routers, as one task that loses no packet");
  deploy.required("ROUTES", &options->routes, "A file from `fabric route`")
      .choice("--select", &options->select, {"dscp", "address"},
              "What chooses a packet's layer (default: as deployed, else dscp)")
      .option("--prefix PREFIX", &options->addresses.prefix,
              "The fabric's addresses (default: as deployed, else 10.128.0.0/10)")
      .option("--subnet-length", &options->addresses.subnet_length,
              "Of each router's part of them (default: as deployed, else 24)")
      .example("interlock fabric deploy routes.json --dry-run")
      .action(options, deploy_fabric);
  Command withdraw = fabric.subcommand("withdraw", "Take the layers, and their addresses, off routers");
  withdraw.required("PATTERN", &options->devices.pattern, "The routers")
      .example("interlock fabric withdraw '.*'")
      .action(options, withdraw_fabric);
  for (Command* command : {&deploy, &withdraw}) {
    options->task.add_options(*command);
    command->choice("--on-failure", &options->on_failure, {"hold", "rollback"},
                    "Wait for a person (the default), or roll back");
  }
}

}  // namespace interlock::cli
