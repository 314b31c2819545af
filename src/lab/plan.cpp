#include "lab/plan.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "frr/ports.hpp"
#include "remote/text.hpp"

namespace interlock::lab {
namespace {

constexpr long kFirstAsn = 64513;

bool has_word(std::string_view text, std::initializer_list<std::string_view> wanted) {
  const std::string lower = lower_case(text);
  return std::ranges::any_of(remote::split(lower, "0123456789 .,_-:/\"[]"), [&](std::string_view word) {
    if (word.size() > 2 && word.ends_with('s')) word.remove_suffix(1);
    return std::ranges::count(wanted, word) > 0;
  });
}

// `wanted`, or failing that the first of stem1, stem2, ... that is free.
std::string claim(std::set<std::string>& taken, std::string wanted, const std::string& stem) {
  for (int number = 1; wanted.empty() || !taken.insert(wanted).second; ++number)
    wanted = stem + std::to_string(number);
  return wanted;
}

std::string host_name(std::string_view device) {
  constexpr std::size_t kLongest = 50;
  std::string name = lower_case(device.substr(0, kLongest));
  std::ranges::replace_if(name, [](char c) { return !remote::is_plain({&c, 1}, "."); }, '-');
  return name.erase(0, name.find_first_not_of(".-"));
}

bool is_up(const Cable& cable) {
  const auto status = cable.attributes.get_text("LINK_STATUS");
  return !status || lower_case(*status) == "up";
}

void add_cables(Plan& plan, const std::vector<Cable>& cables) {
  std::map<std::string_view, std::size_t> numbers;
  for (const Node& node : plan.nodes) numbers.emplace(node.device, numbers.size());
  std::size_t next_address = 0;
  for (const Cable& cable : cables) {
    const auto& [a_end, a_port, z_end, z_port, index] = cable.link;
    if (!numbers.contains(a_end) || !numbers.contains(z_end) || a_end == z_end) continue;
    const auto port = [&](const std::string& name, std::size_t peer) {
      const std::size_t n = next_address++;
      return Port{frr::interface_name(name),
                  fmt::format("100.{}.{}.{}", 64 + (n >> 16), (n >> 8) & 255, n & 255), peer,
                  plan.nodes[peer].ports.size(), is_up(cable)};
    };
    Port near = port(a_port, numbers[z_end]);
    Port far = port(z_port, numbers[a_end]);
    plan.nodes[numbers[a_end]].ports.push_back(std::move(near));
    plan.nodes[numbers[z_end]].ports.push_back(std::move(far));
  }
  // Ports that have names of their own get them first.
  for (Node& node : plan.nodes) {
    std::set<std::string> taken = {"lo", ".", "..", "all", "default"};
    for (Port& port : node.ports) {
      if (!taken.insert(port.name).second || port.name.starts_with('-')) port.name.clear();
    }
    for (Port& port : node.ports) {
      if (port.name.empty()) port.name = claim(taken, "", "eth");
    }
  }
}

// The edge is the routers that have hosts or, with no hosts, those with the fewest links.
void assign_tiers(std::vector<Node>& nodes) {
  const bool has_hosts = std::ranges::any_of(nodes, &Node::host);
  const std::size_t fewest =
      std::ranges::min(nodes, {}, [](const Node& node) { return node.ports.size(); }).ports.size();
  std::deque<Node*> reached;
  for (Node& node : nodes) {
    const bool serves_host =
        std::ranges::any_of(node.ports, [&](const Port& port) { return nodes[port.peer].host; });
    if (node.host || !(has_hosts ? serves_host : node.ports.size() == fewest)) continue;
    node.tier = 1;
    reached.push_back(&node);
  }
  for (; !reached.empty(); reached.pop_front()) {
    for (const Port& port : reached.front()->ports) {
      Node& peer = nodes[port.peer];
      if (peer.host || peer.tier != 0) continue;
      peer.tier = reached.front()->tier + 1;
      reached.push_back(&peer);
    }
  }
}

std::size_t edge_routers_below(const std::vector<Node>& nodes, const Node& top) {
  std::set<const Node*> level = {&top};
  for (int tier = top.tier; tier > 1; --tier) {
    std::set<const Node*> below;
    for (const Node* node : level) {
      for (const Port& port : node->ports) {
        if (nodes[port.peer].tier == tier - 1) below.insert(&nodes[port.peer]);
      }
    }
    level = std::move(below);
  }
  return level.size();
}

bool is_layered(const std::vector<Node>& nodes) {
  const auto edge_routers = static_cast<std::size_t>(std::ranges::count(nodes, 1, &Node::tier));
  return std::ranges::all_of(nodes, [&](const Node& node) {
    const auto has_peer_at = [&](int tier) {
      return std::ranges::any_of(node.ports, [&](const Port& port) { return nodes[port.peer].tier == tier; });
    };
    if (node.host) return true;
    return !has_peer_at(node.tier) &&
           (has_peer_at(node.tier + 1) || edge_routers_below(nodes, node) == edge_routers);
  });
}

}  // namespace

bool is_host(const Device& device) {
  const auto attribute = [&](std::string_view name) { return device.attributes.get_text(name).value_or(""); };
  for (const std::string& hint : {attribute("lab_role"), attribute("role"), attribute("tier"),
                                  attribute("group"), attribute("groups"), attribute("image"), device.name}) {
    if (has_word(hint, {"router", "frr", "frrouting", "switch", "spine", "leaf", "tor", "agg", "core"}))
      return false;
    if (has_word(hint, {"host", "server", "client", "pc", "h", "multitool", "alpine"})) return true;
  }
  return false;
}

Plan make_plan(const std::vector<Device>& devices, const std::vector<Cable>& cables) {
  if (devices.empty()) reject("there is no device to make a lab of");
  if (devices.size() > kMaxNodes) {
    reject("a lab takes at most {} devices, not {}; choose some with a pattern", kMaxNodes, devices.size());
  }
  Plan plan;
  std::set<std::string> ids;
  for (const Device& device : devices) {
    plan.nodes.push_back({.device = device.name,
                          .id = claim(ids, host_name(device.name), host_name(device.name) + "n"),
                          .host = is_host(device),
                          .asn = kFirstAsn + std::ssize(plan.nodes)});
  }
  add_cables(plan, cables);
  assign_tiers(plan.nodes);
  plan.layered = is_layered(plan.nodes);
  std::array<int, 3> used{};
  for (Node& node : plan.nodes) {
    const int block = node.host ? 0 : node.tier == 1 ? 1 : 2;
    const int number = used.at(block)++;
    node.address = fmt::format("10.{}.{}.{}", 253 + block, number / 250, number % 250 + 1);
  }
  return plan;
}

}  // namespace interlock::lab
