// `fabric analyze`.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "cli/fabric_commands.hpp"
#include "cli/fabric_input.hpp"
#include "cli/fabric_traffic.hpp"
#include "fabric/analysis/collisions.hpp"
#include "fabric/analysis/distances.hpp"
#include "fabric/analysis/diversity.hpp"
#include "fabric/design/generators.hpp"

namespace interlock::cli {
namespace {

struct AnalyzeOptions {
  FabricInput input;
  FabricTraffic traffic;
  std::optional<std::int64_t> hops;
  std::int64_t samples = 4000;
  std::int64_t seed = 1;
  bool jellyfish = false;
};

Json histogram_as_json(const fabric::Histogram& histogram) {
  Json counts = Json::object();
  for (const auto& [value, times] : histogram.counts) counts[std::to_string(value)] = times;
  return counts;
}

Json figures_of(const fabric::Histogram& histogram) {
  return {{"mean", histogram.mean()},
          {"p1", histogram.percentile(1)},
          {"p99", histogram.percentile(99)},
          {"max", histogram.most()},
          {"histogram", histogram_as_json(histogram)}};
}

Json distances_as_json(const fabric::Distances& distances, std::size_t routers) {
  const bool joined = distances.hops.total() == routers * (routers - 1) / 2;
  return {{"diameter", joined ? Json(distances.hops.most()) : Json()},
          {"mean_distance", joined ? Json(distances.hops.mean()) : Json()},
          {"single_path_share", distances.shortest_paths.share_between(1, 1)},
          {"distances", histogram_as_json(distances.hops)},
          {"shortest_paths", histogram_as_json(distances.shortest_paths)}};
}

Json analysis_of(const fabric::Topology& topology, const AnalyzeOptions& options,
                 std::optional<std::int64_t> hops) {
  const fabric::Graph graph(topology);
  std::vector<fabric::Id> all(graph.routers());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<fabric::Id> ends = topology.routers_with_endpoints();
  const fabric::Distances distances = measure_distances(graph, all);
  const std::size_t parts = fabric::Components(topology).count();
  Json result = distances_as_json(distances, all.size());
  result.update({{"routers", all.size()},
                 {"links", graph.links()},
                 {"endpoints", topology.endpoints()},
                 {"connected", parts == 1},
                 {"components", parts}});
  if (ends.size() < all.size())
    result["between_edge_routers"] = distances_as_json(measure_distances(graph, ends), ends.size());

  double degree = 0;
  for (const fabric::Id router : ends) degree += graph.arcs(router).size();
  degree /= std::max<std::size_t>(ends.size(), 1);
  result["degree"] = degree;
  result["hops"] = hops.value_or(distances.hops.most() + 1);
  const fabric::Diversity diversity =
      measure_diversity(graph, ends, result["hops"], options.samples, options.seed);
  for (const auto& [name, histogram] : {std::pair("disjoint_shortest_paths", &diversity.disjoint_shortest),
                                        {"disjoint_paths", &diversity.disjoint},
                                        {"interference", &diversity.interference}}) {
    result[name] = figures_of(*histogram);
    result[name]["mean_percent"] = degree > 0 ? 100 * histogram->mean() / degree : 0;
  }
  result["disjoint_paths"]["three_share"] = diversity.disjoint.share_between(3);
  if (options.traffic.given()) {
    const fabric::Collisions collisions =
        count_collisions(topology, graph, options.traffic.workload(topology, options.seed), options.seed);
    result["collisions"] = figures_of(collisions.per_router_pair);
    result["flows_per_link"] = figures_of(collisions.per_link);
  }
  return result;
}

std::string describe_analysis(const Json& result) {
  struct Line {
    const char* label;
    const char* pointer;
    bool share = false;
  };
  static constexpr Line kLines[] = {{"routers", "/routers"},
                                    {"links", "/links"},
                                    {"endpoints", "/endpoints"},
                                    {"connected parts", "/components"},
                                    {"diameter", "/diameter"},
                                    {"mean distance", "/mean_distance"},
                                    {"  between edge routers", "/between_edge_routers/mean_distance"},
                                    {"pairs with one shortest path", "/single_path_share", true},
                                    {"disjoint shortest paths, mean", "/disjoint_shortest_paths/mean"},
                                    {"hop limit", "/hops"},
                                    {"  disjoint paths, mean", "/disjoint_paths/mean"},
                                    {"  disjoint paths, worst 1%", "/disjoint_paths/p1"},
                                    {"  pairs with three or more", "/disjoint_paths/three_share", true},
                                    {"  interference, mean", "/interference/mean"},
                                    {"  interference, worst 1%", "/interference/p99"},
                                    {"flows to a router pair, mean", "/collisions/mean"},
                                    {"flows to a router pair, most", "/collisions/max"},
                                    {"flows to a link, mean", "/flows_per_link/mean"},
                                    {"flows to a link, most", "/flows_per_link/max"}};
  std::vector<const Json*> columns = {&result};
  std::vector<std::vector<std::string>> rows;
  if (result.contains("jellyfish")) {
    columns.push_back(&result["jellyfish"]);
    rows.push_back({"", "GIVEN", "JELLYFISH"});
  }
  for (const Line& line : kLines) {
    const Json::json_pointer pointer(line.pointer);
    if (!result.contains(pointer)) continue;
    rows.push_back({line.label});
    for (const Json* column : columns) {
      const Json& value = column->at(pointer);
      rows.back().push_back(value.is_null()           ? "none: disconnected"
                            : line.share              ? fmt::format("{:.1f}%", 100 * value.get<double>())
                            : value.is_number_float() ? fmt::format("{:.3f}", value.get<double>())
                                                      : value.dump());
    }
  }
  return format_table(rows);
}

int analyze_fabric(const AnalyzeOptions& options, const Console& console) {
  fabric::require_within(options.samples, 1, 1e6, "--samples");
  if (options.hops) fabric::require_within(*options.hops, 1, fabric::kMaxRouters, "--hops");
  FabricInput input = options.input;
  input.numbers_matter = options.traffic.matrix.has_value();
  const fabric::Topology topology = input.topology(console);
  if (const std::string fault = describe_partition(topology); !fault.empty()) say("Note: " + fault);
  Json result = analysis_of(topology, options, options.hops);
  if (options.jellyfish)
    result["jellyfish"] = analysis_of(equivalent_jellyfish(topology, options.seed), options,
                                      result["hops"].get<std::int64_t>());
  console.result(result, [&] { return describe_analysis(result); });
  return kDone;
}

}  // namespace

void add_fabric_analysis(Command& fabric) {
  const auto options = std::make_shared<AnalyzeOptions>();
  Command analyze = fabric.subcommand("analyze", "Measure distances, path diversity and collisions");
  options->input.add_options(analyze);
  analyze
      .option("--hops", &options->hops,
              "The longest path that counts as an alternative (default: the diameter + 1)")
      .option("--samples", &options->samples, "Pairs of routers to count disjoint paths for (default: 4000)")
      .option("--jellyfish", &options->jellyfish, "Also analyse the same routers wired at random")
      .option("--seed", &options->seed, "Chooses the samples, the workload and the Jellyfish");
  options->traffic.add_options(analyze);
  analyze.example("interlock fabric analyze slimfly.json --jellyfish --workload stencil --remap")
      .action(options, analyze_fabric);
}

}  // namespace interlock::cli
