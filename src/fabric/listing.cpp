#include "fabric/listing.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/error.hpp"

namespace interlock::fabric {
namespace {

// The largest number of that many digits stands for no port.
std::size_t digits_per_port(const Graph& graph) {
  for (Id router = 0; router < graph.routers(); ++router) {
    if (graph.arcs(router).size() > 0xff) return 4;
  }
  return 2;
}

void append_layers(std::string& out, const Tables& tables, std::size_t digits) {
  out.reserve(out.size() + (digits * tables.routers() + 8) * tables.routers() * tables.layers() + 100);
  out += ",\n\"layers\": [";
  for (Id layer = 0; layer < tables.layers(); ++layer) {
    out += layer == 0 ? "[" : ", [";
    for (Id destination = 0; destination < tables.routers(); ++destination) {
      out += destination == 0 ? "\n\"" : ",\n\"";
      out.resize(out.size() + digits * tables.routers(), '0');
      char* text = &out[out.size() - digits * tables.routers()];
      for (const Port port : tables.towards(layer, destination)) {
        for (std::size_t place = digits; place-- > 0;) *text++ = "0123456789abcdef"[port >> 4 * place & 0xf];
      }
      out += '"';
    }
    out += "]";
  }
  out += "]";
}

void read_ports(std::string_view text, std::size_t digits, std::span<Port> ports) {
  if (text.size() != digits * ports.size()) reject("the tables were made for another set of routers");
  const char* at = text.data();
  for (Port& port : ports) {
    if (std::from_chars(at, at + digits, port, 16).ptr != at + digits)
      reject("a table holds what is not a hexadecimal digit");
    if (digits == 2 && port == 0xff) port = kNoPort;
    at += digits;
  }
}

}  // namespace

std::string write_listing(const Topology& topology, const Tables* tables) {
  std::string out = "{\"devices\": [";
  const auto write = std::back_inserter(out);
  std::vector<std::string> names;
  for (const Router& router : topology.routers) {
    out += names.empty() ? "\n" : ",\n";
    names.push_back(quote(router.name));
    fmt::format_to(write, R"({{"name": {}, "attributes": {{"endpoints": {})", names.back(), router.endpoints);
    if (!router.rack.empty()) out += ", \"rack\": " + quote(router.rack);
    if (!router.role.empty()) out += ", \"role\": " + quote(router.role);
    out += "}}";
  }
  out += "],\n\"links\": [";
  for (const Link& link : topology.links) {
    fmt::format_to(write, R"({}{{"a_end": {}, "a_port": {}, "z_end": {}, "z_port": {}}})",
                   &link == topology.links.data() ? "\n" : ",\n", names[link.a], quote(link.a_port),
                   names[link.z], quote(link.z_port));
  }
  out += "]";
  if (tables != nullptr) append_layers(out, *tables, digits_per_port(Graph(topology)));
  out += "}\n";
  return out;
}

Tables read_layers(const std::vector<std::vector<std::string_view>>& layers, const Topology& topology,
                   std::string_view file) {
  try {
    const Graph graph(topology);
    const std::size_t digits = digits_per_port(graph);
    Tables tables(std::ssize(layers), graph.routers());
    for (Id layer = 0; layer < layers.size(); ++layer) {
      if (layers[layer].size() != graph.routers()) reject("the tables were made for another set of routers");
      for (Id to = 0; to < graph.routers(); ++to) {
        read_ports(layers[layer][to], digits, tables.towards(layer, to));
        tables.towards(layer, to)[to] = kNoPort;
      }
    }
    check_tables(topology, graph, tables);
    return tables;
  } catch (const Error& error) {
    reject("{}: {}", file, error.what());
  }
}

}  // namespace interlock::fabric
