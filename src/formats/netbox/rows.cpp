#include "formats/netbox/rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/csv.hpp"
#include "base/plain_text.hpp"
#include "formats/connection.hpp"

namespace interlock::formats {
namespace {

// NetBox's own bookkeeping, which would make each import look like a change.
bool is_bookkeeping(std::string_view name) {
  return name == "url" || name.starts_with("display") || name == "last_updated" || name.ends_with("_count");
}

// NetBox has no such fields, and a server that sent them would be choosing how its devices are logged in to.
bool steers_login(std::string_view name) {
  return name == "connection" || name == "accept_new_host_keys" ||
         (is_connection_setting(name) && name != "platform");
}

std::string flattened(JsonView value) {
  std::string out;
  if (value.is_array()) {
    value.rewrite(out, [&](std::string_view, JsonView item) { out += flattened(item); });
    return out;
  }
  // Before 2.7 a choice's value was a number.
  const JsonView label = value["label"];
  if (!label.is_null() && !value["value"].is_string() && !value["value"].is_null())
    return quote(lower_case(label.text()));
  const bool related = !value["id"].is_null() || !value["value"].is_null();
  const JsonView name = related ? value.first_of({"value", "address", "name", "model"}) : JsonView();
  return std::string((name.is_null() ? value : name).json());
}

template <typename Wanted>
ObjectBuilder netbox_attributes(JsonView row, Wanted wanted) {
  ObjectBuilder attributes;
  for (const auto& member : row.members()) {
    const std::string name = member.name();
    if (name == "custom_fields") {
      for (const auto& field : JsonView(member.value).members()) {
        attributes.set_unless_empty("cf_" + field.name(), flattened(field.value));
      }
    } else if (name == "config_context" || name == "local_context_data") {
      attributes.set_unless_empty(name, member.value);
    } else if (!is_bookkeeping(name) && wanted(name)) {
      attributes.set_unless_empty(name == "device_role" ? "role" : name, flattened(member.value));
    }
  }
  return attributes;
}

struct Termination {
  std::string type;
  Link::End end;
};

// From 3.3 on, each side of a cable is a list.
std::vector<Termination> terminations(JsonView cable, char side) {
  std::vector<Termination> found;
  const auto add = [&](JsonView type, JsonView port) {
    found.push_back(
        {type.text(), {port["device"]["name"].text(), port["device"]["id"].text(), port["name"].text()}});
  };
  for (const JsonView end : cable[fmt::format("{}_terminations", side)].items())
    add(end["object_type"], end["object"]);
  if (const JsonView port = cable[fmt::format("termination_{}", side)]; port.is_object()) {
    add(cable[fmt::format("termination_{}_type", side)], port);
  }
  return found;
}

}  // namespace

void add_netbox_device(JsonView row, std::string_view where, Inventory& inventory) {
  ObjectBuilder attributes =
      netbox_attributes(row, [](std::string_view name) { return name != "name" && !steers_login(name); });
  attributes.set_unless_empty("manufacturer", row["device_type"]["manufacturer"]["name"]);
  Device device = {std::string(trimmed(row["name"].text())), row["id"].text(), attributes.finish()};
  connect_netbox_device(device, inventory);
  device.unresolved = placeholders_in(device.attributes);
  inventory.add(std::move(device), where);
}

void add_netbox_cable(JsonView row, std::string_view where, Inventory& inventory) {
  const std::vector<Termination> a = terminations(row, 'a');
  const std::vector<Termination> z = terminations(row, 'b');
  const auto why = a.empty() || z.empty() ? "it has a loose end" : why_not_a_link(a[0].type, z[0].type);
  if (why) return inventory.skipped.push_back({"cable " + row["id"].text(), *why});
  const Attributes attributes = netbox_attributes(row, [](std::string_view name) {
                                  return name.find("termination") == std::string_view::npos;
                                }).finish();
  // A breakout cable gives a link for each of its strands.
  const std::size_t strands = std::max(a.size(), z.size());
  for (std::size_t strand = 0; strand < strands; ++strand) {
    inventory.add(Link{a[strand * a.size() / strands].end, z[strand * z.size() / strands].end, attributes},
                  where);
  }
}

void connect_netbox_device(Device& device, Inventory& inventory) {
  const JsonView attributes(device.attributes);
  Attributes settings = connection_of(attributes);
  const std::string address =
      attributes
          .first_of({"primary_ip", "primary_ip4", "primary_ip6", "ip_address", "ipv4_address", "mgmt_ip"})
          .text();
  const Attributes plain = settings;
  if (!address.empty() && !settings.find("host"))
    settings.set("host", quote(address.substr(0, address.find('/'))));
  if (const auto platform = settings.get_text("platform"))
    settings.set("platform", quote(platform_named(*platform)));
  if (settings != plain) attach_connection(device, settings, inventory);
}

std::optional<std::string> why_not_a_link(std::string_view a_type, std::string_view z_type) {
  const auto is_interface = [](std::string_view type) {
    return type == "dcim.interface" || type == "interface";
  };
  if (is_interface(a_type) && is_interface(z_type)) return std::nullopt;
  return fmt::format("the cable ends at a {}, not at an interface", is_interface(a_type) ? z_type : a_type);
}

bool is_netbox_device_table(std::string_view text) {
  const std::vector<CsvReader::Names> signs = {{"name", "site", "role", "manufacturer"},
                                               {"name", "site", "device_role", "manufacturer"},
                                               {"name", "site", "role", "status", "id"}};
  return !CsvReader::has_header(text, {"name", "site", "facility_id"}) &&  // Racks.
         std::ranges::any_of(signs,
                             [&](const auto& columns) { return CsvReader::has_header(text, columns); });
}

}  // namespace interlock::formats
