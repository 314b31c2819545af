#include "base/error.hpp"
#include "formats/files.hpp"
#include "formats/readers.hpp"

namespace interlock::formats {

void read_listing(const Path& path, Inventory& inventory) {
  const std::string text = canonical_json(read_source(path), path.string());
  const JsonView listing(text);
  if (!listing["devices"].is_array())
    reject("{}: expected an object with a list of `devices`", path.string());
  const auto attributes_of = [&](JsonView entry, std::string_view what, std::size_t index) {
    const JsonView attributes = entry["attributes"];
    if (!entry.is_object() || !(attributes.is_object() || attributes.is_null())) {
      reject("{}: {} {} must be an object, with an object for its `attributes`", path.string(), what,
             index + 1);
    }
    return attributes.attributes();
  };
  for (const JsonView device : listing["devices"].items()) {
    inventory.add(Device{.name = device["name"].text(),
                         .attributes = attributes_of(device, "device", inventory.devices.size()),
                         .unresolved = device["unresolved"].attributes()},
                  path.native());
  }
  for (const JsonView link : listing["links"].items()) {
    inventory.add(Link{{.device = link["a_end"].text(), .port = link["a_port"].text()},
                       {.device = link["z_end"].text(), .port = link["z_port"].text()},
                       attributes_of(link, "link", inventory.links.size())},
                  path.native());
  }
}

}  // namespace interlock::formats
