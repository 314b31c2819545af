#include "importer/request.hpp"

#include "base/error.hpp"
#include "base/json_writer.hpp"

namespace interlock::importer {
namespace {

using formats::JsonView;

// Rows are arrays, since a fleet's worth of keys would double the size. Their kinds: s for string, o for
// object.
std::vector<JsonView> row_of(JsonView row, std::string_view kinds) {
  std::vector<JsonView> cells = row.items();
  const auto fits = [](JsonView cell, char kind) {
    return kind == 's' ? cell.is_string() : cell.is_object();
  };
  if (!std::ranges::equal(cells, kinds, fits)) reject("the import holds a malformed device or link");
  return cells;
}

}  // namespace

std::string encode(const Request& request) {
  JsonWriter out;
  out.open('{').key("devices").open('[');
  for (const formats::Device& device : request.inventory.devices) {
    out.open('[').string(device.name).string(device.id);
    out.raw(device.attributes.text()).raw(device.unresolved.text()).close(']');
  }
  out.close(']').key("links").open('[');
  for (const formats::Link& link : request.inventory.links) {
    out.open('[');
    for (const auto* end : {&link.a, &link.z}) out.string(end->device).string(end->id).string(end->port);
    out.raw(link.attributes.text()).raw(link.unresolved.text()).close(']');
  }
  formats::ObjectBuilder secrets;
  for (const auto& [value, key] : request.inventory.secrets.key_by_value) secrets.set_text(key, value);
  out.close(']').key("overwrite").raw(request.overwrite ? "true" : "false");
  out.key("prune").raw(request.prune ? "true" : "false");
  out.key("renumbers")
      .raw(request.inventory.renumbers ? "true" : "false")
      .key("secrets")
      .raw(secrets.finish().text());
  return out.key("source").string(request.source).close('}').take();
}

Request decode_request(std::string body) {
  if (!formats::is_plainly_canonical(body))
    body = formats::canonical_json(std::exchange(body, {}), "the import");
  Request request;
  for (const auto& member : JsonView(body).members()) {
    const std::string name = member.name();
    const JsonView value(member.value);
    if (name == "devices") {
      const std::vector<JsonView> rows = value.items();
      request.inventory.devices.reserve(rows.size());
      for (const JsonView row : rows) {
        const auto cells = row_of(row, "ssoo");
        request.inventory.devices.push_back(
            {cells[0].text(), cells[1].text(), cells[2].attributes(), cells[3].attributes()});
      }
    } else if (name == "links") {
      for (const JsonView row : value.items()) {
        const auto cells = row_of(row, "ssssssoo");
        request.inventory.links.push_back({{cells[0].text(), cells[1].text(), cells[2].text()},
                                           {cells[3].text(), cells[4].text(), cells[5].text()},
                                           cells[6].attributes(),
                                           cells[7].attributes()});
      }
    } else if (name == "secrets") {
      for (const auto& secret : value.members()) {
        request.inventory.secrets.key_by_value.emplace(JsonView(secret.value).text(), secret.name());
      }
    } else if (name == "prune" || name == "overwrite") {
      (name == "prune" ? request.prune : request.overwrite) = value.json() == "true";
    } else if (name == "renumbers") {
      request.inventory.renumbers = value.json() == "true";
    } else if (name == "source") {
      request.source = value.text();
    } else {
      reject("the import has an unknown field {}", quote(name));
    }
  }
  if (request.source.empty()) reject("the import must name its source");
  return request;
}

}  // namespace interlock::importer
