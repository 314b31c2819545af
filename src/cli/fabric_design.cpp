// `fabric generate`, `search` and `cost`.

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/fabric_commands.hpp"
#include "cli/fabric_input.hpp"
#include "fabric/design/generators.hpp"
#include "fabric/design/search.hpp"
#include "fabric/listing.hpp"

namespace interlock::cli {
namespace {

struct FamilyOptions {
  std::int64_t first = 0, second = 0;  // What they mean depends on the family.
  std::optional<std::int64_t> lift, concentration;
  std::string arrangement = "absolute";
  double oversubscription = 1;
  std::int64_t seed = 1;
  std::string output = "-";
};

int write_design(fabric::Topology topology, const FamilyOptions& options, const Console& console) {
  if (options.concentration) fabric::set_concentration(topology, *options.concentration);
  if (options.output == "-") {
    print(fabric::write_listing(topology));
    return kDone;
  }
  write_file(options.output, fabric::write_listing(topology));
  const std::size_t routers = topology.routers.size(), links = topology.links.size(),
                    endpoints = topology.endpoints();
  console.result({{"routers", routers}, {"links", links}, {"endpoints", endpoints}}, [&] {
    return fmt::format("Wrote {} routers, {} links and {} endpoints to {}\n", routers, links, endpoints,
                       options.output);
  });
  return kDone;
}

void add_generators(Command generate) {
  using Options = const FamilyOptions&;
  const auto options = std::make_shared<FamilyOptions>();
  const auto family = [&](const char* name, const char* sizes, const char* summary,
                          fabric::Topology (*make)(Options)) {
    Command command = generate.subcommand(name, summary);
    command.option("-o,--output FILE", &options->output, "The file to write (default: standard output)")
        .option("--concentration", &options->concentration,
                "Endpoints at each router that has any (default: as is customary)")
        .example(fmt::format("interlock fabric generate {0} {1} -o {0}.json", name, sizes))
        .action([options, make](const Console& console) {
          return write_design(make(*options), *options, console);
        });
    return command;
  };
  family("slimfly", "--q 19", "Diameter 2, with 2q^2 routers", [](Options o) {
    return fabric::slim_fly(o.first);
  }).required("--q", &options->first, "A prime power");
  family("dragonfly", "--p 4", "Groups of 2p routers, with one link between any two groups",
         [](Options o) {
           return fabric::dragonfly(o.first, o.arrangement == "relative" ? fabric::Arrangement::relative
                                                                         : fabric::Arrangement::absolute);
         })
      .required("--p", &options->first, "Endpoints, and global links, at each router")
      .choice("--arrangement", &options->arrangement, {"absolute", "relative"},
              "Of the global links (default: absolute)");
  family("hyperx", "--dimensions 2 --size 8", "A lattice with each row fully joined",
         [](Options o) { return fabric::hyperx(o.first, o.second); })
      .required("--dimensions", &options->first, "How many")
      .required("--size", &options->second, "Routers along each");
  family("xpander", "--degree 8", "A random lift of a complete graph",
         [](Options o) { return fabric::xpander(o.first, o.lift.value_or(o.first), o.seed); })
      .required("--degree", &options->first, "Links at each router")
      .option("--lift", &options->lift, "Copies of each of the degree + 1 routers (default: the degree)")
      .option("--seed", &options->seed, "Chooses the lift");
  family("jellyfish", "--routers 100 --degree 8", "A random regular graph",
         [](Options o) { return fabric::jellyfish(o.first, o.second, o.seed); })
      .required("--routers", &options->first, "How many")
      .required("--degree", &options->second, "Links at each")
      .option("--seed", &options->seed, "Chooses the graph");
  family("fattree", "--k 8", "Three levels, with 5k^2/4 routers",
         [](Options o) { return fabric::fat_tree(o.first, o.oversubscription); })
      .required("--k", &options->first, "An even number of ports")
      .option("--oversubscription", &options->oversubscription,
              "An edge router's endpoints for each of its uplinks (default: 1)");
  family("complete", "--routers 16", "Every router joined to every other", [](Options o) {
    return fabric::complete_graph(o.first);
  }).required("-n,--routers", &options->first, "How many");
}

struct PricingOptions {
  FabricInput input;
  std::optional<std::string> prices;
  std::int64_t endpoints = 0;
  std::int64_t radix = fabric::kMaxPorts;

  fabric::Prices read_prices() const {
    return prices ? fabric::read_prices(read_file(*prices, 1 << 20), *prices) : fabric::Prices();
  }
};

Json cost_as_json(const fabric::Cost& cost, std::size_t endpoints) {
  return {{"routers", cost.routers},
          {"links", cost.links},
          {"endpoint_links", cost.endpoint_links},
          {"total", cost.total()},
          {"per_endpoint", cost.total() / std::max<std::size_t>(endpoints, 1)}};
}

std::string whole_price(const Json& price) { return fmt::format("{:.0f}", price.get<double>()); }

int search_sizes(const PricingOptions& options, const Console& console) {
  Json found = Json::array();
  std::vector<std::vector<std::string>> rows = {
      {"GENERATE", "ENDPOINTS", "ROUTERS", "RADIX", "LINKS", "COST PER ENDPOINT"}};
  for (const fabric::Candidate& one :
       fabric::search_designs(options.endpoints, options.radix, options.read_prices())) {
    found.push_back({{"generate", one.arguments},
                     {"endpoints", one.endpoints},
                     {"routers", one.routers},
                     {"radix", one.cost.radix},
                     {"links", one.links},
                     {"cost", cost_as_json(one.cost, one.endpoints)}});
    const Json& row = found.back();
    rows.push_back({one.arguments, row["endpoints"].dump(), row["routers"].dump(), row["radix"].dump(),
                    row["links"].dump(), whole_price(row["cost"]["per_endpoint"])});
  }
  console.result({{"designs", found}}, [&] { return format_table(rows); });
  return kDone;
}

int price_design(const PricingOptions& options, const Console& console) {
  const fabric::Topology topology = options.input.topology(console);
  const fabric::Cost cost = fabric::cost_of(topology, options.read_prices());
  const Json parts = cost_as_json(cost, topology.endpoints());
  console.result({{"endpoints", topology.endpoints()}, {"radix", cost.radix}, {"cost", parts}}, [&] {
    return format_table({{"routers", whole_price(parts["routers"])},
                         {"links", whole_price(parts["links"])},
                         {"endpoint links", whole_price(parts["endpoint_links"])},
                         {"total", whole_price(parts["total"])},
                         {"per endpoint", whole_price(parts["per_endpoint"])}});
  });
  return kDone;
}

}  // namespace

void add_fabric_design(Command& fabric) {
  add_generators(fabric.subcommand("generate", "Write a topology as an inventory"));

  const std::string prices_help = "A YAML price list (default: round figures for illustration)";
  const auto options = std::make_shared<PricingOptions>();
  fabric.subcommand("search", "List the topologies nearest a wanted size, with their cost")
      .required("--endpoints", &options->endpoints, "How many are wanted")
      .option("--radix", &options->radix, "The most ports that a router can have")
      .option("--prices FILE", &options->prices, prices_help)
      .example("interlock fabric search --endpoints 10000 --radix 64")
      .action(options, search_sizes);

  Command cost = fabric.subcommand("cost", "Price a topology's routers and cables");
  options->input.add_options(cost);
  cost.option("--prices FILE", &options->prices, prices_help)
      .example("interlock fabric cost slimfly.json --prices prices.yaml")
      .action(options, price_design);
}

}  // namespace interlock::cli
