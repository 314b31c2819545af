// `fabric simulate`.

#include <fmt/format.h>

#include <mutex>
#include <nlohmann/json.hpp>

#include "base/chart.hpp"
#include "base/files.hpp"
#include "cli/fabric_commands.hpp"
#include "cli/fabric_runs.hpp"
#include "cli/output_files.hpp"
#include "fabric/parallel.hpp"
#include "fabric/routing/layers.hpp"
#include "fabric/sim/results.hpp"

namespace interlock::cli {
namespace {

struct SimulationOptions {
  RunChoices choices;
  std::string warm_up = "0";
  std::optional<std::string> flows_csv, links_csv, plots;
};

// What is kept of a run.
struct RunRecord {
  Json summary;
  std::string flow_rows, link_rows;
  std::vector<Chart::Point> completion_curve, load_curve;
};

// Says every two seconds how far some run has got.
class SimulationProgress {
 public:
  explicit SimulationProgress(std::size_t runs) : runs_(runs) {}

  void report(std::size_t run, fabric::Picoseconds time, std::size_t ended, std::size_t flows) {
    const auto now = std::chrono::steady_clock::now();
    const std::scoped_lock lock(mutex_);
    if (now - last_ < std::chrono::seconds(2)) return;
    last_ = now;
    say(fmt::format("{}{:.0f} us simulated, {} of {} flows done",
                    runs_ > 1 ? fmt::format("run {} of {}: ", run + 1, runs_) : "",
                    fabric::in_microseconds(time), ended, flows));
  }

 private:
  std::size_t runs_;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

std::vector<Chart::Point> cumulative_curve(const std::vector<double>& sorted, double scale) {
  std::vector<Chart::Point> points;
  points.reserve(sorted.size());
  for (const double value : sorted)
    points.push_back({value * scale, 100.0 * (points.size() + 1) / sorted.size()});
  return points;
}

RunRecord carry_out_run(const FabricRun& run, std::size_t index, const SimulationOptions& options,
                        SimulationProgress& progress) {
  const fabric::Topology& topology = run.input->topology;
  const fabric::Settings& settings = run.settings;
  const fabric::Picoseconds warm_up = fabric::read_time(options.warm_up, "--warm-up");
  const fabric::Workload workload = options.choices.workload(run);
  std::optional<fabric::Tables> made;
  if (run.layers > 0)
    made = random_layers(topology, fabric::Graph(topology), run.layers, run.rho, settings.seed);
  const std::optional<fabric::Tables>& tables = made ? made : run.input->tables;
  const auto report = [&](fabric::Picoseconds time, std::size_t ended) {
    progress.report(index, time, ended, workload.flows.size());
  };
  const fabric::Results results(topology, workload, settings,
                                simulate(topology, tables ? &*tables : nullptr, workload, settings, report),
                                warm_up);

  RunRecord record = {results.summary()};
  record.summary.update({{"label", run.label},
                         {"file", run.file},
                         {"transport", fabric::kProtocolNames[static_cast<int>(settings.protocol)]},
                         {"balance", fabric::kBalanceNames[static_cast<int>(settings.balance)]},
                         {"seed", settings.seed}});
  if (settings.balance == fabric::Balance::layers) record.summary["layers"] = tables->layers();
  if (made) record.summary["rho"] = run.rho;
  if (options.flows_csv) record.flow_rows = results.flow_rows(run.label);
  if (options.links_csv) record.link_rows = results.link_rows(run.label);
  if (options.plots) {
    record.completion_curve = cumulative_curve(results.completion_times_us(), 1);
    record.load_curve = cumulative_curve(results.link_loads(), 100);
  }
  return record;
}

void write_rows(const Path& file, std::string_view header, const std::vector<RunRecord>& records,
                std::string RunRecord::* rows) {
  std::string text(header);
  for (const RunRecord& record : records) text += record.*rows;
  write_file(file, text);
}

void write_curves(const Path& file, Chart chart, const std::vector<RunRecord>& records,
                  std::vector<Chart::Point> RunRecord::* curve) {
  static constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                          "#e69f00", "#56b4e9", "#000000"};
  for (const RunRecord& record : records) {
    const std::size_t number = chart.lines.size();
    chart.lines.push_back({record.summary["label"], kColours[number % kColours.size()],
                           number >= kColours.size(), record.*curve});
  }
  write_file(file, to_svg(chart));
}

void prepare_outputs(const SimulationOptions& options) {
  if (options.plots) make_folder(*options.plots);
  if (options.flows_csv) check_folder_of(*options.flows_csv);
  if (options.links_csv) check_folder_of(*options.links_csv);
}

std::string describe_simulations(const Json& runs) {
  std::vector<std::vector<std::string>> rows = {
      {"RUN", "FINISHED", "MEAN FCT", "P99 FCT", "PER FLOW", "IN ALL", "BUSIEST LINK", "RESENT"}};
  for (const Json& run : runs) {
    const auto figure = [](const Json& value, std::string_view unit, double scale = 1) {
      return value.is_null() ? "-" : fmt::format("{:.2f}{}", scale * value.get<double>(), unit);
    };
    rows.push_back({run["label"], run["finished"].dump() + " of " + run["flows"].dump(),
                    figure(run["fct_us"]["mean"], " us"), figure(run["fct_us"]["p99"], " us"),
                    figure(run["flow_gbit_s"]["mean"], " Gb/s"), figure(run["total_gbit_s"], " Gb/s"),
                    figure(run["link_load"]["max"], "%", 100), run["retransmitted"].dump()});
  }
  return format_table(rows);
}

int simulate_fabric(const SimulationOptions& options, const Console& console) {
  std::deque<LoadedFabric> fabrics;
  const std::vector<FabricRun> runs = options.choices.runs(console, fabrics);
  prepare_outputs(options);
  std::vector<RunRecord> records(runs.size());
  SimulationProgress progress(runs.size());
  fabric::in_parallel(runs.size(), [&](std::size_t index) {
    records[index] = carry_out_run(runs[index], index, options, progress);
  });

  if (options.flows_csv)
    write_rows(*options.flows_csv, fabric::Results::kFlowsHeader, records, &RunRecord::flow_rows);
  if (options.links_csv)
    write_rows(*options.links_csv, fabric::Results::kLinksHeader, records, &RunRecord::link_rows);
  if (options.plots) {
    write_curves(Path(*options.plots) / "completion.svg",
                 {"Flow completion time", {"microseconds"}, {"% of flows"}}, records,
                 &RunRecord::completion_curve);
    write_curves(Path(*options.plots) / "load.svg",
                 {"Load of the links between routers", {"% of capacity"}, {"% of links"}}, records,
                 &RunRecord::load_curve);
  }
  Json summaries;
  for (const RunRecord& record : records) summaries.push_back(record.summary);
  console.result(runs.size() == 1 ? summaries[0] : Json{{"runs", summaries}},
                 [&] { return describe_simulations(summaries); });
  return kDone;
}

}  // namespace

void add_fabric_simulation(Command& fabric) {
  const auto options = std::make_shared<SimulationOptions>();
  Command simulate = fabric.subcommand("simulate", "Simulate a workload packet by packet");
  options->choices.add_options(simulate);
  simulate
      .option("--warm-up TIME", &options->warm_up,
              "Leave flows that start before this time out of the figures")
      .option("--flows-csv FILE", &options->flows_csv, "Write each flow's outcome to this file")
      .option("--links-csv FILE", &options->links_csv, "Write each link's load to this file")
      .option("--plots DIR", &options->plots, "Write SVG plots into this folder")
      .example("interlock fabric simulate fattree.json --traffic flows.cm --transport ndp --balance spray")
      .example(
          "interlock fabric simulate slimfly.json --workload stencil --balance ecmp,letflow,layers --seed "
          "1,2,3")
      .action(options, simulate_fabric);
}

}  // namespace interlock::cli
