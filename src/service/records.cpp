#include "service/records.hpp"

#include "base/error.hpp"
#include "service/instance.hpp"
#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;
using tree::Route;
using Units = std::map<std::string, Route>;

// Returns whether anything changed but in units of their own.
bool find_units(const Node* from, const Node* to, Route& route, Units& units) {
  bool changed = false;
  each_unshared(from, to, [&](const Node* was, const Node* is) {
    const Node& either = is != nullptr ? *is : *was;
    route.push_back(either.stem());
    bool own = !is_passage(either) && differs(was, is);
    if (!own || either.shape->holds_units) own |= find_units(was, is, route, units);
    own |= (was == nullptr ? 0 : was->count) != (is == nullptr ? 0 : is->count);
    if (own && either.shape->unit) units.try_emplace(to_path(route), route);
    changed |= own && !either.shape->unit;
    route.pop_back();
  });
  return changed;
}

// Passes over the units in it without looking at each.
Node own_part(const Node& node) {
  if (!node.shape->holds_units) return node;
  Node part = node.stem();
  for (const auto& shape : node.shape->children) {
    if (!shape->unit)
      node.children.each_in(shape->slot, [&](const Node& child) { part.put(own_part(child)); });
  }
  return part;
}

std::string unit_text(const Route& route, const Node* node) {
  if (node == nullptr || node->shape == nullptr) return "null";
  if (node->shape->mount) return to_json(*node);
  return to_document(route, own_part(*node),
                     [](const Node& child) { return !child.shape->unit && !child.shape->fixed; });
}

void read_device(Node& data, const Catalog& catalog, const std::string& name, const network::Record& record) {
  Route route = device_route(data, name);
  const DeviceType* type = catalog.device_type(record.attributes.get_text("device_type").value_or(""));
  Node& device = open(data, std::span(route).first(2));
  for (const auto& [leaf, attribute] :
       {std::pair("address", "host"), {"port", "port"}, {"device-type", "device_type"}}) {
    const Node stem = {.shape = &(*device.shape)[leaf]};
    device.erase(stem);
    if (auto text = record.attributes.get_text(attribute)) device.open(stem).value = std::move(*text);
  }
  Node config = {.shape = type != nullptr ? type->mount.get() : &(*device.shape)["config"]};
  const auto text = record.notes.find("config");
  if (type != nullptr && text)
    read_json(config, nullptr, *text, tree::Trust::device, "the stored configuration of " + name);
  device.put(config);
}

void read_beneath(Node& beneath, const Node& data, const std::string& name, const network::Record& record) {
  const auto text = record.notes.find("beneath");
  if (text)
    read_json(open(beneath, device_route(data, name)), nullptr, *text, tree::Trust::device,
              "what services cover on " + name);
}

// Units overlap in the entries that lead to them, which a user's document may not repeat.
void read_unit(Node& into, const Node& data, std::string_view text, bool check_values,
               const std::string& path) {
  Node unit = {.shape = into.shape};
  read_json(unit, &data, text, check_values ? tree::Trust::upgrade : tree::Trust::store,
            "the stored " + path);
  merge(into, unit);
}

}  // namespace

Writes writes_between(const State& from, const State& to) {
  Units units;
  for (const auto layer :
       {&Layers::data, &Layers::base, &Layers::written, &Layers::cleared, &Layers::deleted}) {
    Route route;
    if (find_units(&(from.layers.*layer), &(to.layers.*layer), route, units)) units.try_emplace("/");
  }
  Writes writes;
  for (const auto& [path, route] : units) {
    const bool device = !route.empty() && route.back().shape->mount;
    network::Attributes& notes = device ? writes.devices[route[1].value] : writes.resources[path];
    const Node* data = find(to.layers.data, route);
    const Node beneath = to.layers.beneath(route);
    notes.set("beneath", unit_text(route, &beneath));
    if (!device || !same_config(find(from.layers.data, route), data))
      notes.set(device ? "config" : "data", unit_text(route, data));
  }
  from.instances.each_change(to.instances, [&](const std::string& path, std::string_view text) {
    writes.resources[path].set("instance", text.empty() ? "null" : text);
  });
  from.queue.each_change(to.queue, [&](const std::string& id, std::string_view text) {
    writes.resources[std::string(kQueuePrefix) + id].set("action", text.empty() ? "null" : text);
  });
  return writes;
}

Catalog::Packages stored_packages(const Resources& resources, const Catalog::Packages& known) {
  Catalog::Packages packages;
  for (auto at = resources.lower_bound(kPackagePrefix);
       at != resources.end() && at->first.starts_with(kPackagePrefix); ++at) {
    const std::string name = at->first.substr(kPackagePrefix.size());
    const std::string_view text = *at->second.notes.find("package");
    packages[name] =
        known.contains(name) && known.at(name)->to_text() == text ? known.at(name) : Package::from_text(text);
  }
  return packages;
}

State load_state(std::shared_ptr<const Catalog> catalog, const Resources& resources,
                 const std::vector<std::pair<std::string, const network::Record*>>& devices,
                 bool check_values) {
  State state(std::move(catalog));
  Node& data = state.layers.data;
  Node beneath = data;
  for (const auto& [name, record] : devices) {
    read_device(data, *state.catalog, name, *record);
    read_beneath(beneath, data, name, *record);
  }
  for (const auto& [key, record] : resources) {
    if (key.starts_with(kQueuePrefix))
      state.queue.set(key.substr(kQueuePrefix.size()), std::string(*record.notes.find("action")));
    if (!key.starts_with('/')) continue;
    if (const auto text = record.notes.find("data")) read_unit(data, data, *text, check_values, key);
    if (const auto text = record.notes.find("beneath")) read_unit(beneath, data, *text, false, key);
    if (const auto text = record.notes.find("instance")) state.instances.set(key, std::string(*text));
  }
  state.instances.entries().each([&](const Shelf::Entry& entry) {
    try {
      if (check_values && parse_route(data, entry.name).back().shape->servicepoint.empty())
        reject("it would no longer be a service; delete it first");
      state.layers.count(Edit::from_text(Instance::output_in(*entry.text), data));
    } catch (const Error& error) {
      reject("{}: {}", entry.name, error.what());
    }
  });
  state.layers.derive_base({}, beneath);
  return state;
}

void load_device(State& state, const std::string& name, const network::Record* record) {
  Layers& layers = state.layers;
  const Route old = device_route(layers.data, name);
  erase(layers.base, old);
  if (record == nullptr) return erase(layers.data, std::span(old).first(2));
  read_device(layers.data, *state.catalog, name, *record);
  Node beneath = {.shape = layers.data.shape};
  read_beneath(beneath, layers.data, name, *record);
  layers.derive_base(device_route(layers.data, name), beneath);
}

void take_back_unpushed(Node& data, const std::string& name, const network::Record& record) {
  const auto text = record.notes.find("config_before");
  if (!text) return;
  Node& config = open(data, device_route(data, name));
  config.children = {};
  read_json(config, nullptr, *text, tree::Trust::device, "the configuration last pushed to " + name);
}

std::size_t device_stamp(const network::Record& record) {
  const std::hash<std::string_view> hash;
  std::size_t stamp = hash(record.notes.find("config").value_or(""));
  for (const char* name : {"host", "port", "device_type"})
    stamp = tree::mix(stamp, hash(record.attributes.find(name).value_or("")));
  return stamp;
}

}  // namespace interlock::service
