#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/commands.hpp"
#include "cli/output_files.hpp"
#include "cli/schedule_workloads.hpp"
#include "schedule/comparison.hpp"
#include "schedule/device_list.hpp"
#include "schedule/summary.hpp"

namespace interlock::cli {
namespace {

struct SimulateOptions {
  std::string trace;
  std::string devices;
  std::optional<std::int64_t> first;
  std::string locks = "region";
  std::string policy{schedule::name_of(lock::kDefaultPolicy)};
  schedule::Setup setup;
  std::optional<std::string> events;
  std::optional<std::string> plots;
};

schedule::Setup setup_of(const SimulateOptions& options) {
  schedule::Setup setup = options.setup;
  for (const auto locks : {schedule::Granularity::device, schedule::Granularity::datacenter}) {
    if (options.locks == name_of(locks)) setup.locks = locks;
  }
  setup.policy = options.policy == "fifo" ? lock::Policy::fifo : lock::Policy::ldsf;
  return setup;
}

// A region without devices blocks nobody, so the wrong list of devices would look like a perfect schedule.
std::size_t count_empty_regions(const schedule::Trace& trace, const region::NameIndex& devices,
                                const SimulateOptions& options) {
  std::size_t empty = 0;
  for (const region::Region& region : trace.regions) {
    if (!devices.match_unordered(region).empty()) continue;
    if (empty++ == 0) say(fmt::format("{} matches no device, so it blocks nobody", region.label()));
  }
  if (empty == trace.regions.size())
    reject("no pattern of {} matches a device of {}", options.trace, options.devices);
  if (empty > 1)
    say(fmt::format("the same goes for {} more of the {} patterns", empty - 1, trace.regions.size()));
  return empty;
}

std::string describe_run(const Json& run) {
  const auto figure = [&](const char* key) { return run.at(key).get<double>(); };
  return format_table(
      {{"scheduler",
        fmt::format("{} locks, {}{}", run.at("locks").get<std::string>(), run.at("policy").get<std::string>(),
                    run.at("snapshot_reads") ? ", snapshot reads (readers take no lock)" : "")},
       {"tasks",
        fmt::format("{}, of which {:.1f}% never waited", figure("tasks"), 100 * figure("zero_wait_share"))},
       {"wait",
        fmt::format("mean {:.2f} h, 90th percentile {:.2f} h, 99th {:.2f} h, longest {:.2f} h",
                    figure("mean_wait_h"), figure("p90_wait_h"), figure("p99_wait_h"), figure("max_wait_h"))},
       {"completion", fmt::format("mean {:.2f} h", figure("mean_completion_h"))},
       {"peak queue", run.at("peak_queue").dump()},
       {"peak locks", run.at("peak_locks").dump()},
       {"deadlock aborts", run.at("deadlock_aborts").dump()},
       {"decision", fmt::format("mean {:.1f} us, 99th percentile {:.1f} us", figure("mean_decision_us"),
                                figure("p99_decision_us"))}});
}

std::string describe_comparison(const Json& runs) {
  std::vector<std::vector<std::string>> rows = {
      {"RATE", "LOCKS", "POLICY", "MEAN WAIT", "MEAN COMPLETION", "PEAK QUEUE", "PEAK LOCKS", "ABORTS"}};
  for (const Json& run : runs) {
    const auto hours = [&](const char* key) { return fmt::format("{:.2f} h", run.at(key).get<double>()); };
    rows.push_back({fmt::format("x{:g}", run.at("rate").get<double>()), run.at("locks"), run.at("policy"),
                    hours("mean_wait_h"), hours("mean_completion_h"), run.at("peak_queue").dump(),
                    run.at("peak_locks").dump(), run.at("deadlock_aborts").dump()});
  }
  return format_table(rows);
}

int simulate_trace(const SimulateOptions& options, const Console& console) {
  if (options.first && *options.first < 1) reject("--first must be at least 1");
  if (options.events) check_folder_of(*options.events);
  const schedule::Trace trace =
      schedule::read_trace(read_file(options.trace), options.trace, options.first.value_or(INT64_MAX));
  const region::NameIndex devices = schedule::read_device_list(read_file(options.devices), options.devices);
  const std::size_t empty_regions = count_empty_regions(trace, devices, options);
  const schedule::Setup setup = setup_of(options);
  const schedule::Outcome outcome = simulate(trace, devices, setup);
  Json result = summarize(outcome, setup);
  result["patterns_without_devices"] = empty_regions;
  if (options.plots) {
    result["comparison"] =
        compare_schedulers(trace, devices, setup, [&](const std::string& file, const std::string& svg) {
          const Path path = write_into(*options.plots, file, svg);
          if (!console.json) say("Wrote " + path.string());
        });
  }
  if (options.events) write_file(*options.events, write_events(trace, outcome));
  console.result(result, [&] {
    return describe_run(result) + (options.plots ? "\n" + describe_comparison(result["comparison"]) : "");
  });
  return kDone;
}

}  // namespace

void add_schedule_commands(Command& root) {
  Command schedule = root.subcommand("schedule", "Replay lock traces under different schedulers");
  const auto options = std::make_shared<SimulateOptions>();
  schedule.subcommand("simulate", "Replay a trace and report how long its tasks wait")
      .required("TRACE", &options->trace,
                "CSV with the columns arrival_ms, duration_ms, mode, name and pattern")
      .required("--devices FILE", &options->devices, "A file of device names, one to a line")
      .option("--first", &options->first, "Replay only this many tasks")
      .choice("--locks", &options->locks, {"region", "device", "datacenter"},
              "What a lock covers (default: region)")
      .choice("--policy", &options->policy, {"ldsf", "fifo"},
              "Who goes first (default: " + options->policy + ")")
      .option("--snapshot-reads", &options->setup.snapshot_reads, "Let readers run without locks")
      .option("--rate", &options->setup.rate, "Make tasks arrive this many times as fast")
      .option("--datacenter-pattern PATTERN", &options->setup.datacenter_pattern,
              "Finds the datacenter in a device's name (default: " + options->setup.datacenter_pattern + ")")
      .option("--events FILE", &options->events, "Write each task's times to this CSV file")
      .option(
          "--plots DIR", &options->plots,
          "Also compare all six schedulers at 1, 2, 4 and 6 times the rate, with SVG plots in this folder")
      .example("interlock schedule simulate trace.csv --devices devices.txt --policy fifo")
      .action(options, simulate_trace);
  add_workload_commands(schedule);
}

}  // namespace interlock::cli
