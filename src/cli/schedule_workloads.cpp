#include "cli/schedule_workloads.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/output_files.hpp"
#include "cli/region_commands.hpp"
#include "cli/server_access.hpp"
#include "schedule/device_list.hpp"
#include "schedule/generator.hpp"
#include "schedule/history.hpp"

namespace interlock::cli {
namespace {

constexpr const char* kWorkloadFolderHelp = "The folder for trace.csv and devices.txt";

int save_workload(const schedule::Workload& workload, const std::string& folder, const Console& console) {
  const std::string trace = write_into(folder, "trace.csv", write_trace(workload.trace));
  const std::string devices =
      write_into(folder, "devices.txt", schedule::write_device_list(workload.devices));
  console.result({{"tasks", workload.trace.tasks.size()},
                  {"devices", workload.devices.size()},
                  {"trace_file", trace},
                  {"devices_file", devices}},
                 [&] {
                   return fmt::format("Wrote {} tasks to {} and {} devices to {}\n",
                                      workload.trace.tasks.size(), trace, workload.devices.size(), devices);
                 });
  return kDone;
}

struct GenerateOptions {
  std::string folder;
  schedule::Recipe recipe;
};

int generate_workload(const GenerateOptions& options, const Console& console) {
  return save_workload(generate(options.recipe), options.folder, console);
}

void add_generate_command(Command& schedule) {
  const auto options = std::make_shared<GenerateOptions>();
  schedule::Recipe& recipe = options->recipe;
  Command command = schedule.subcommand("generate", "Make up a network and a trace of tasks on it");
  const auto figure = [&](const std::string& name, auto* value, std::string_view help) {
    command.option(name, value, fmt::format("{} (default: {})", help, *value));
  };
  command.required("-o,--output DIR", &options->folder, kWorkloadFolderHelp);
  figure("--datacenters", &recipe.datacenters, "Datacenters");
  figure("--pods", &recipe.pods, "Pods in a datacenter");
  figure("--switches", &recipe.switches, "Switches in a pod");
  figure("--tasks", &recipe.tasks, "Tasks");
  figure("--arrivals-per-hour", &recipe.arrivals_per_hour, "The mean arrival rate");
  figure("--read-share", &recipe.read_share, "The share of tasks that only read");
  figure("--skew", &recipe.skew, "How much tasks crowd on a few pods, as a Zipf exponent");
  figure("--multi-region-share", &recipe.multi_region_share, "The share of tasks that take several regions");
  figure("--seed", &recipe.seed, "The same seed gives the same workload");
  command.example("interlock schedule generate -o skewed --skew 1.2 --multi-region-share 0.5")
      .action(options, generate_workload);
}

int export_history(const std::string& folder, const Console& console) {
  client::Client client = connect(console);
  schedule::History history;
  const Json listing = client.list_tasks();
  for (const Json& task : listing.at("tasks"))
    history.add(client.get(client::task_path(task.at("id"), "?detail=steps")));
  return save_workload(std::move(history).finish(fetch_device_names(client, std::nullopt)), folder, console);
}

}  // namespace

void add_workload_commands(Command& schedule) {
  add_generate_command(schedule);
  const auto folder = std::make_shared<std::string>();
  schedule.subcommand("export", "Write the workspace's own history as a trace")
      .required("-o,--output DIR", folder.get(), kWorkloadFolderHelp)
      .example("interlock schedule export -o history")
      .action(folder, export_history);
}

}  // namespace interlock::cli
