#include "cli/region_commands.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/server_access.hpp"
#include "schedule/device_list.hpp"

namespace interlock::cli {
namespace {

struct RegionOptions {
  std::string pattern;
  std::string other;
  std::optional<std::string> devices;
  bool in_workspace = false;
};

std::vector<std::string> matching_names(const std::string& pattern, const RegionOptions& options,
                                        const Console& console) {
  if (!options.devices) {
    client::Client client = connect(console);
    return fetch_device_names(client, pattern);
  }
  const region::NameIndex devices = schedule::read_device_list(read_file(*options.devices), *options.devices);
  const region::Region region = read_pattern(pattern, devices);
  std::vector<std::string> names;
  for (const region::NameId id : devices.match(region)) names.push_back(devices.name(id));
  if (names.empty()) reject("{} matches no device of {}", region.label(), *options.devices);
  return names;
}

int show_matches(const RegionOptions& options, const Console& console) {
  const std::vector<std::string> names = matching_names(options.pattern, options, console);
  console.result({{"count", names.size()}, {"devices", names}},
                 [&] { return fmt::format("{}\n", fmt::join(names, "\n")); });
  return kDone;
}

int show_relation(const RegionOptions& options, const Console& console) {
  constexpr std::array kVerbs = {"is disjoint from", "equals", "is inside", "contains", "overlaps"};
  const region::Region a = read_pattern(options.pattern, region::NameIndex());
  const region::Region b = read_pattern(options.other, region::NameIndex());
  const region::Relation relation = relate(a, b);
  const std::optional<std::string> example = common_name(a, b);
  Json result = {{"relation", name_of(relation)}, {"example", example ? Json(*example) : Json()}};
  std::string text =
      fmt::format("{} {} {}\n", a.label(), kVerbs.at(static_cast<std::size_t>(relation)), b.label());
  if (example) text += fmt::format("both match the name {}\n", quote(*example));
  if (options.devices || options.in_workspace) {
    std::vector<std::string> shared;
    std::ranges::set_intersection(matching_names(options.pattern, options, console),
                                  matching_names(options.other, options, console),
                                  std::back_inserter(shared));
    result["shared_devices"] = shared;
    text += shared.empty() ? "they share no device, so their locks do not conflict\n"
                           : fmt::format("they share {}\n", region::Region::from_names(shared).label());
  }
  console.result(result, [&] { return text; });
  return kDone;
}

}  // namespace

std::vector<std::string> fetch_device_names(client::Client& client,
                                            const std::optional<std::string>& pattern) {
  const Json answer = client.get(pattern ? "/inventory?pattern=" + http::escaped(*pattern) : "/inventory");
  std::vector<std::string> names;
  for (const Json& device : answer.at("devices")) names.push_back(device.at("name"));
  return names;
}

void add_region_commands(Command& root) {
  Command region = root.subcommand("region", "See what patterns match, and how they relate");
  const auto options = std::make_shared<RegionOptions>();
  region.subcommand("match", "List the devices that a pattern matches")
      .required("PATTERN", &options->pattern, "A regular expression for the whole name")
      .option("--devices FILE", &options->devices,
              "Use this file of names, one to a line, instead of the workspace")
      .example(R"(interlock region match 'dc1\.pod3\..*')")
      .action(options, show_matches);
  region.subcommand("relate", "Say whether two patterns are disjoint, equal, nested or overlapping")
      .required("A", &options->pattern, "A pattern")
      .required("B", &options->other, "Another pattern")
      .option("--devices FILE", &options->devices, "Also show which names in this file both match")
      .option("--workspace", &options->in_workspace, "Also show which of the workspace's devices both match")
      .example("interlock region relate '.*pod1.*' '.*pod2.*'")
      .action(options, show_relation);
}

}  // namespace interlock::cli
