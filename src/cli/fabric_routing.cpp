// `fabric route`, `sweep`, `check` and `path`.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/fabric_commands.hpp"
#include "cli/fabric_input.hpp"
#include "cli/output_files.hpp"
#include "fabric/listing.hpp"
#include "fabric/routing/layers.hpp"
#include "fabric/routing/quality.hpp"

namespace interlock::cli {
namespace {

struct RoutingOptions {
  FabricInput input;
  std::int64_t layers = 9;
  std::optional<double> rho;
  std::string method = "random";
  std::int64_t seed = 1;
  std::optional<std::string> output;
  std::int64_t most_layers = 16;
  double target = 0.97;
  std::string from, to;
};

// The tables are checked before they are written.
int report_layers(const fabric::Topology& topology, const fabric::Graph& graph, const fabric::Tables& tables,
                  const std::optional<std::string>& output, const Console& console) {
  const std::vector<fabric::LayerLengths> lengths = check_tables(topology, graph, tables);
  const std::vector<double> shares = three_disjoint_shares(topology, graph, tables);
  if (output) write_file(*output, write_listing(topology, &tables));
  Json result = {{"layers", tables.layers()},
                 {"three_disjoint_share", shares.back()},
                 {"loop_free", true},
                 {"complete", true}};
  std::vector<std::vector<std::string>> rows = {
      {"LAYER", "MEAN HOPS", "MOST HOPS", "PAIRS WITH 3 DISJOINT PATHS SO FAR"}};
  for (fabric::Id layer = 0; layer < tables.layers(); ++layer) {
    const auto [mean, most] = lengths[layer];
    result["by_layer"].push_back(
        {{"mean_hops", mean}, {"most_hops", most}, {"three_disjoint_share", shares[layer]}});
    rows.push_back({std::to_string(layer), fmt::format("{:.2f}", mean), std::to_string(most),
                    fmt::format("{:.1f}%", 100 * shares[layer])});
  }
  console.result(result, [&] { return format_table(rows) + "Every layer is loop-free and complete.\n"; });
  return kDone;
}

int route_fabric(const RoutingOptions& options, const Console& console) {
  const bool random = options.method == "random";
  if (options.rho && !random)
    reject("--rho goes with random layers; overlap-minimising ones may use every link");
  if (options.output) check_folder_of(*options.output);
  const fabric::Topology topology = options.input.topology(console);
  const fabric::Graph graph(topology);
  const std::optional<double> rho =
      random ? std::optional(options.rho.value_or(fabric::kDefaultRho)) : std::nullopt;
  const int status =
      report_layers(topology, graph, make_layers(topology, graph, options.layers, rho, options.seed),
                    options.output, console);
  if (!options.output && !console.json) say("The tables were not saved; -o FILE does that.");
  return status;
}

int check_routes(const RoutingOptions& options, const Console& console) {
  const auto [topology, tables] = load_routes(options.input.file, console);
  return report_layers(topology, fabric::Graph(topology), *tables, std::nullopt, console);
}

int sweep_fabric(const RoutingOptions& options, const Console& console) {
  const fabric::Topology topology = options.input.topology(console);
  const auto trials =
      sweep_layers(topology, fabric::Graph(topology), options.most_layers, options.target, options.seed);
  const bool met = trials[0].share() >= options.target;
  Json result = {{"target_met", met}};
  std::vector<std::vector<std::string>> rows = {{"ROUTE WITH", "PAIRS WITH 3 DISJOINT PATHS", "MEAN HOPS"}};
  for (const fabric::Trial& trial : trials) {
    const Json entry = {{"method", trial.rho ? "random" : "overlap"},
                        {"rho", trial.rho ? Json(*trial.rho) : Json()},
                        {"layers", trial.layers},
                        {"three_disjoint_share", trial.share()},
                        {"mean_hops", trial.mean_hops},
                        {"shares", trial.shares}};
    result["trials"].push_back(entry);
    result.emplace("recommended", entry);
    if (trial.rho) result.emplace("recommended_random", entry);
    rows.push_back({fmt::format("--layers {} {}", trial.layers,
                                trial.rho ? fmt::format("--rho {}", *trial.rho) : "--method overlap"),
                    fmt::format("{:.1f}%", 100 * trial.share()), fmt::format("{:.2f}", trial.mean_hops)});
  }
  console.result(result, [&] {
    return format_table(rows) + fmt::format("{}: {}\n",
                                            met ? "Recommended" : "Nothing meets the target. The nearest is",
                                            rows[1][0]);
  });
  return met ? kDone : kNo;
}

int show_paths(const RoutingOptions& options, const Console& console) {
  const auto [topology, tables] = load_routes(options.input.file, console);
  const fabric::Graph graph(topology);
  const fabric::Id from = topology.router_named(options.from), to = topology.router_named(options.to);
  Json paths;
  std::string text;
  for (fabric::Id layer = 0; layer < tables->layers(); ++layer) {
    std::vector<std::string> names;
    for (const fabric::Id router : path_in(graph, *tables, layer, from, to))
      names.push_back(topology.routers[router].name);
    paths.push_back(names);
    text += fmt::format("{}: {}\n", layer, fmt::join(names, " "));
  }
  console.result({{"paths", paths}}, [&] { return text; });
  return kDone;
}

}  // namespace

void add_fabric_routing(Command& fabric) {
  const auto options = std::make_shared<RoutingOptions>();
  Command route = fabric.subcommand("route", "Make layers and their forwarding tables");
  options->input.add_options(route);
  route.option("--layers", &options->layers, "How many, with the one of shortest paths (default: 9)")
      .choice("--method", &options->method, {"random", "overlap"},
              "Sample links at random (the default), or minimise the overlap of paths")
      .option("--rho SHARE", &options->rho, "The share of the links in a random layer (default: 0.6)")
      .option("--seed", &options->seed, "Chooses the links, and breaks ties")
      .option("-o,--output FILE", &options->output, "Write the topology and its tables to this file")
      .example("interlock fabric route slimfly.json --layers 9 --rho 0.6 -o routes.json")
      .action(options, route_fabric);

  Command sweep = fabric.subcommand("sweep", "Recommend the number of layers and rho");
  options->input.add_options(sweep);
  sweep
      .option("--target SHARE", &options->target,
              "The share of router pairs that should have three disjoint paths (default: 0.97)")
      .option("--most-layers", &options->most_layers, "Try up to this many (default: 16)")
      .option("--seed", &options->seed, "As for `fabric route`")
      .example("interlock fabric sweep slimfly.json --target 0.99")
      .action(options, sweep_fabric);

  const std::string routes_help = "A file from `fabric route`";
  fabric.subcommand("check", "Check that every layer is loop-free and complete")
      .required("ROUTES", &options->input.file, routes_help)
      .example("interlock fabric check routes.json")
      .action(options, check_routes);
  fabric.subcommand("path", "Show the path between two routers in each layer")
      .required("ROUTES", &options->input.file, routes_help)
      .required("FROM", &options->from, "A router")
      .required("TO", &options->to, "Another")
      .example("interlock fabric path routes.json r000 r721")
      .action(options, show_paths);
}

}  // namespace interlock::cli
