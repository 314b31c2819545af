#include "cli/fabric_runs.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/plain_text.hpp"
#include "fabric/random.hpp"
#include "fabric/routing/layers.hpp"

namespace interlock::cli {
namespace {

constexpr std::size_t kMostFabricRuns = 1000;

template <typename Choice>
Choice choice_named(std::string_view name, const std::array<std::string_view, 4>& names,
                    std::string_view option) {
  const auto found = std::ranges::find(names, lower_case(name));
  if (found == names.end()) reject("{} takes {}, not {}", option, fmt::join(names, ", "), name);
  return static_cast<Choice>(found - names.begin());
}

// Replaces each run by one for each item of the list, which `set` gives it.
void vary(std::vector<FabricRun>& runs, std::string_view list, std::string_view label,
          void (*set)(FabricRun&, std::string_view)) {
  const std::vector<std::string_view> items = fabric::pieces_of(list, ",");
  if (items.empty()) reject("an option's list of values is empty");
  if (runs.size() * items.size() > kMostFabricRuns)
    reject("a sweep can have at most {} runs", kMostFabricRuns);
  for (const FabricRun& run : std::exchange(runs, {})) {
    for (const std::string_view item : items) {
      set(runs.emplace_back(run), item);
      if (items.size() > 1) runs.back().label += fmt::format(" {}{}", label, item);
    }
  }
}

// TCP needs deeper queues, and starts more slowly.
void complete_settings(fabric::Settings& settings, const RunChoices& choices) {
  const bool ndp = trims(settings.protocol);
  settings.queue = choices.queue.value_or(ndp ? settings.queue : 100);
  settings.window = choices.window.value_or(ndp ? settings.window : 10);
  settings.mark = choices.mark.value_or(std::max<std::int64_t>(settings.queue / 3, 1));
  if (choices.mtu) settings.mtu = fabric::read_bytes(*choices.mtu, "--mtu");
  if (choices.link_speed) settings.link_speed = fabric::read_speed(*choices.link_speed, "--link-speed");
  for (const auto& [time, text, option] :
       {std::tuple(&settings.latency, &choices.latency, "--latency"),
        {&settings.least_timeout, &choices.least_timeout, "--min-timeout"},
        {&settings.flowlet_gap, &choices.flowlet_gap, "--flowlet-gap"},
        {&settings.reroute_delay, &choices.reroute_delay, "--reroute-delay"},
        {&settings.until, &choices.until, "--until"}}) {
    if (*text) *time = fabric::read_time(**text, option);
  }
}

// The ways in which a run whose file and transport are fixed can be balanced.
std::vector<FabricRun> balanced_runs(const FabricRun& base, const RunChoices& choices) {
  const bool makes_layers = choices.layer_counts || choices.rhos;
  const char* const usual = makes_layers || base.input->tables ? "layers"
                            : trims(base.settings.protocol)    ? "spray"
                                                               : "ecmp";
  std::vector<FabricRun> balanced = {base}, runs;
  vary(balanced, choices.balances.value_or(usual), "", [](FabricRun& run, std::string_view name) {
    run.settings.balance = choice_named<fabric::Balance>(name, fabric::kBalanceNames, "--balance");
  });
  for (const FabricRun& one : balanced) {
    std::vector<FabricRun> layered = {one};
    if (one.settings.balance == fabric::Balance::layers && (makes_layers || !base.input->tables)) {
      vary(layered, choices.layer_counts.value_or("9"), "n=", [](FabricRun& run, std::string_view count) {
        run.layers = fabric::read_whole(count, "--layers");
        fabric::require_within(run.layers, 1, fabric::kMaxLayers, "--layers");
      });
      vary(layered, choices.rhos.value_or(fmt::to_string(fabric::kDefaultRho)),
           "rho=", [](FabricRun& run, std::string_view rho) { run.rho = fabric::read_number(rho, "--rho"); });
    }
    runs.insert(runs.end(), layered.begin(), layered.end());
  }
  if (makes_layers && std::ranges::max(runs, {}, &FabricRun::layers).layers == 0)
    reject("--layers and --rho go with --balance layers");
  return runs;
}

// WHAT@TIME, or WHAT for the start.
std::pair<std::string_view, fabric::Picoseconds> split_time(std::string_view text) {
  const std::size_t at = text.rfind('@');
  return {text.substr(0, at),
          at == std::string_view::npos ? 0 : fabric::read_time(text.substr(at + 1), "the time of a failure")};
}

void fail_named(std::string_view text, const fabric::Topology& topology,
                std::vector<fabric::Failure>& failures) {
  const auto [names, time] = split_time(text);
  const std::vector<std::string_view> ends = fabric::pieces_of(names, ",");
  if (ends.empty() || ends.size() > 2)
    reject("--fail takes ROUTER or ROUTER,ROUTER, and then perhaps @TIME, not {}", text);
  const fabric::Id a = topology.router_named(ends.front()), z = topology.router_named(ends.back());
  const std::size_t before = failures.size();
  for (fabric::Id id = 0; id < topology.links.size(); ++id) {
    const fabric::Link& link = topology.links[id];
    if ((link.a == a || link.z == a) && (link.a == z || link.z == z)) failures.push_back({id, time});
  }
  if (failures.size() == before) reject("--fail {}: there is no such link", text);
}

}  // namespace

void RunChoices::add_options(Command& command) {
  command.option("FILE", &files,
                 "Files from `fabric generate` or `route`, or any inventories (default: the workspace's)");
  filters.add_filters(command);
  traffic.add_options(command);
  command.option("--transport NAME,...", &transports, "ndp (the default), ndp-priority, tcp or dctcp")
      .option("--balance NAME,...", &balances,
              "ecmp, spray, letflow or layers (default: layers if there are any, else spray for NDP and ecmp "
              "for TCP)")
      .option("--layers N,...", &layer_counts,
              "Make this many random layers (default: the file's layers, else 9)")
      .option("--rho SHARE,...", &rhos, "The share of the links in each of them (default: 0.6)")
      .option("--seed N,...", &seeds, "Chooses all that is random")
      .option("--link-speed SPEED", &link_speed, "Of every link (default: 100G)")
      .option("--latency TIME", &latency, "Of every link (default: 1us)")
      .option("--mtu BYTES", &mtu, "Bytes of payload in a packet (default: 4000)")
      .option("--queue", &queue, "Packets at each router port (default: 35 for NDP, 100 for TCP)")
      .option("--window", &window, "Packets sent before any answer (default: 50 for NDP, 10 for TCP)")
      .option("--mark", &mark,
              "The queue from which DCTCP's packets are marked (default: a third of --queue)")
      .option("--min-timeout TIME", &least_timeout, "The least wait before sending again (default: 200us)")
      .option("--flowlet-gap TIME", &flowlet_gap, "The pause that begins a flowlet (default: 50us)")
      .option("--fail ROUTERS@TIME", &failures,
              "With A,B the links between two routers fail, and with A all of one router's")
      .option("--fail-random COUNT@TIME", &random_failures, "That many random links fail")
      .option("--reroute-delay TIME", &reroute_delay,
              "From a failure until routing avoids it (default: 100us)")
      .option("--until TIME", &until, "Stop at this simulated time");
}

std::vector<FabricRun> RunChoices::runs(const Console& console, std::deque<LoadedFabric>& fabrics) const {
  std::vector<FabricRun> bases, all;
  FabricInput input = filters;
  input.numbers_matter = traffic.matrix.has_value();
  for (const std::string& file : files.empty() ? std::vector<std::string>(1) : files) {
    input.file = file;
    bases.push_back({files.size() > 1 ? Path(file).stem().string() : "", file,
                     &fabrics.emplace_back(input.load(console))});
  }
  vary(bases, transports, "", [](FabricRun& run, std::string_view name) {
    run.settings.protocol = choice_named<fabric::Protocol>(name, fabric::kProtocolNames, "--transport");
  });
  for (FabricRun& base : bases) {
    complete_settings(base.settings, *this);
    std::ranges::move(balanced_runs(base, *this), std::back_inserter(all));
    if (all.size() > kMostFabricRuns) break;
  }
  vary(all, seeds, "seed=", [](FabricRun& run, std::string_view seed) {
    run.settings.seed = fabric::read_whole(seed, "--seed");
  });
  for (FabricRun& run : all) {
    run.label = std::string(trimmed(run.label));
    if (run.label.empty()) run.label = fabric::kBalanceNames[static_cast<int>(run.settings.balance)];
  }
  return all;
}

fabric::Workload RunChoices::workload(const FabricRun& run) const {
  const fabric::Topology& topology = run.input->topology;
  fabric::Workload flows = traffic.workload(topology, run.settings.seed);
  for (const std::string& text : failures) fail_named(text, topology, flows.failures);
  std::vector<fabric::Id> links = fabric::Random(run.settings.seed, 5).permutation(topology.links.size());
  for (const std::string& text : random_failures) {
    const auto [number, time] = split_time(text);
    const std::int64_t count = fabric::read_whole(number, "the count of --fail-random");
    fabric::require_within(count, 0, links.size(), "the count of --fail-random");
    for (std::int64_t i = 0; i < count; ++i, links.pop_back()) flows.failures.push_back({links.back(), time});
  }
  return flows;
}

}  // namespace interlock::cli
