#include "cli/fabric_input.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/text.hpp"
#include "cli/server_access.hpp"
#include "fabric/listing.hpp"
#include "fabric/quantity.hpp"
#include "formats/read.hpp"
#include "region/region.hpp"

namespace interlock::cli {
namespace {

using network::Attributes;

formats::Inventory workspace_inventory(const Console& console) {
  const Json listing = connect(console).get("/inventory");
  formats::Inventory inventory;
  for (const Json& device : listing.at("devices")) {
    inventory.devices.push_back(
        {.name = device.at("name"), .attributes = Attributes::from_json(device.at("attributes"))});
  }
  for (const Json& link : listing.at("links")) {
    inventory.links.push_back({{.device = link.at("a_end"), .port = link.at("a_port")},
                               {.device = link.at("z_end"), .port = link.at("z_port")},
                               Attributes::from_json(link.at("attributes"))});
  }
  return inventory;
}

bool has_word(const Attributes& attributes, std::string_view name,
              std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, lower_case(attributes.get_text(name).value_or(""))) > 0;
}

bool has_failed(const Attributes& attributes) {
  return has_word(attributes, "failed", {"true", "yes"}) ||
         has_word(attributes, "status", {"failed", "offline", "down"}) ||
         !has_word(attributes, "LINK_STATUS", {"", "up"});
}

// Builds a topology from what a source says, less what the user leaves out.
class TopologyBuilder {
 public:
  explicit TopologyBuilder(const FabricInput& input) : input_(input) {
    if (input.without) without_ = region::Region::from_pattern(*input.without);
  }

  fabric::Topology build(const formats::Inventory& inventory) && {
    fabric::check_size(inventory.devices.size(), inventory.links.size(), 0);
    for (const formats::Device& device : inventory.devices) add_device(device);
    for (const formats::Link& link : inventory.links) add_link(link);
    if (without_ && !matched_) reject("--without {} matches no device", *input_.without);
    if (topology_.routers.empty()) reject("there are no routers to work on");
    if (input_.numbers_matter && (counted_ ? endpoints_left_out_ : !left_out_.empty())) {
      reject("leaving out {} would renumber the endpoints that --traffic names", list_some(left_out_));
    }
    if (!counted_) {
      for (fabric::Router& router : topology_.routers) router.endpoints = 1;
    }
    fabric::check_size(0, 0, topology_.endpoints());
    if (!left_out_.empty())
      say(fmt::format("Left out {}: {}", count_of(left_out_.size(), "device"), list_some(left_out_)));
    return std::move(topology_);
  }

 private:
  bool skips(const Attributes& attributes) const {
    return (input_.skip_drained && has_word(attributes, "drained", {"true", "yes"})) ||
           (input_.skip_failed && has_failed(attributes));
  }

  void add_device(const formats::Device& device) {
    const Attributes& attributes = device.attributes;
    std::string name = device.name.empty() ? device.id : device.name;
    if (!names_.insert(name).second) name += "#" + device.id;
    const auto [entry, added] = routers_.emplace(device.id.empty() ? device.name : device.id, fabric::kNone);
    if (!added) reject("there are two devices named {}", device.name);
    const std::optional<std::string> given = attributes.get_text("endpoints");
    const std::int64_t endpoints =
        fabric::read_whole(given.value_or("0"), "the attribute `endpoints` of " + name);
    fabric::check_size(0, 0, endpoints);
    counted_ |= given.has_value();
    const bool unwanted = without_ && without_->contains(name);
    matched_ |= unwanted;
    if (unwanted || skips(attributes)) {
      endpoints_left_out_ |= endpoints > 0;
      return left_out_.push_back(name);
    }
    entry->second = topology_.routers.size();
    topology_.routers.push_back({name, static_cast<fabric::Id>(endpoints),
                                 attributes.get_text("role").value_or(""),
                                 attributes.get_text("rack").value_or("")});
  }

  fabric::Id router_at(const formats::Link::End& end) const {
    const auto found = routers_.find(end.id.empty() ? end.device : end.id);
    if (found == routers_.end())
      reject("a link ends at {}, which is not among the devices",
             quote(end.device.empty() ? end.id : end.device));
    return found->second;
  }

  void add_link(const formats::Link& link) {
    const fabric::Id a = router_at(link.a), z = router_at(link.z);
    if (a != z && a != fabric::kNone && z != fabric::kNone && !skips(link.attributes))
      topology_.links.push_back({a, z, link.a.port, link.z.port});
  }

  const FabricInput& input_;
  std::optional<region::Region> without_;
  bool matched_ = false;
  bool endpoints_left_out_ = false;
  bool counted_ = false;  // Some device says how many endpoints it has.
  TextSet names_;
  TextMap<fabric::Id> routers_;  // By the source's identity.
  std::vector<std::string> left_out_;
  fabric::Topology topology_;
};

std::optional<fabric::Tables> tables_in(const std::string& file, const fabric::Topology& topology,
                                        bool whole) {
  const std::string text = formats::canonical_json(utf8_text(read_file(file), file), file);
  std::vector<std::vector<std::string_view>> layers;
  for (const formats::JsonView layer : formats::JsonView(text)["layers"].items()) {
    layers.emplace_back();
    for (const formats::JsonView table : layer.items()) {
      layers.back().push_back(table.is_string() ? table.json().substr(1, table.json().size() - 2) : "");
    }
  }
  if (layers.empty()) return std::nullopt;
  if (!whole) reject("the layers of {} use what is left out; make new ones with `fabric route`", file);
  return fabric::read_layers(layers, topology, file);
}

formats::Inventory inventory_of(const FabricInput& input, const Console& console) {
  if (formats::is_url(input.file))
    reject("import {} into a workspace first, and then give no file", input.file);
  return input.file.empty() ? workspace_inventory(console)
                            : formats::read_inventory(input.file, input.format);
}

}  // namespace

void FabricInput::add_options(Command& command) {
  command.option("FILE", &file, "A file from `fabric generate`, or any inventory (default: the workspace's)");
  add_filters(command);
}

void FabricInput::add_filters(Command& command) {
  command
      .choice("--format", &format, formats::import_formats(), "Of FILE (default: recognised from the file)")
      .option("--without PATTERN", &without, "Leave out the devices that match this pattern")
      .option("--skip-drained", &skip_drained, "Leave out drained devices")
      .option("--skip-failed", &skip_failed, "Leave out devices and links that are marked as failed or down");
}

fabric::Topology FabricInput::topology(const Console& console) const {
  return TopologyBuilder(*this).build(inventory_of(*this, console));
}

LoadedFabric FabricInput::load(const Console& console) const {
  const formats::Inventory inventory = inventory_of(*this, console);
  LoadedFabric loaded = {TopologyBuilder(*this).build(inventory)};
  const bool whole = loaded.topology.routers.size() == inventory.devices.size() &&
                     loaded.topology.links.size() == inventory.links.size();
  if (inventory.format == "json" && std::filesystem::is_regular_file(file))
    loaded.tables = tables_in(file, loaded.topology, whole);
  return loaded;
}

LoadedFabric load_routes(const std::string& file, const Console& console) {
  LoadedFabric loaded = FabricInput{file}.load(console);
  if (!loaded.tables) reject("{} has no layers; make them with `interlock fabric route`", file);
  return loaded;
}

}  // namespace interlock::cli
