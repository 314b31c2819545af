#include "rollout/deployment.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "rollout/transition.hpp"

namespace interlock::rollout {
namespace {

// Each edit is followed by its push, so that a rollback passes through the same states in reverse.
void push_states(client::OwnTask& task, const Json& states) {
  task.call("apply", {{"region", task.set_each("fabric", states)}, {"function", "fabric"}});
}

// Each router's ports, after checking that they are cabled as the tables assume.
Json checked_ports(const fabric::Topology& topology, const Json& inventory_links) {
  using Ends = std::array<std::string, 4>;
  std::set<Ends> cabled;
  for (const Json& link : inventory_links) {
    cabled.insert(Ends{link.at("a_end"), link.at("a_port"), link.at("z_end"), link.at("z_port")});
    cabled.insert(Ends{link.at("z_end"), link.at("z_port"), link.at("a_end"), link.at("a_port")});
  }
  Json ports;
  for (const fabric::Router& router : topology.routers) ports[router.name] = Json::array();
  for (const fabric::Link& link : topology.links) {
    const std::string &a = topology.routers[link.a].name, &z = topology.routers[link.z].name;
    if (!cabled.contains({a, link.a_port, z, link.z_port})) {
      reject("the tables use the link {}:{} -- {}:{}, which the inventory does not have", a, link.a_port, z,
             link.z_port);
    }
    for (const auto& [router, port] : {std::pair(a, link.a_port), {z, link.z_port}}) {
      const auto plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view("._-/:").find(c) != std::string_view::npos;
      };
      Json& known = ports[router];
      if (port.empty() || port[0] == '-' || !std::ranges::all_of(port, plain) ||
          std::count(known.begin(), known.end(), port) > 0) {
        reject("the link between {} and {} needs an interface of its own on {}, and {} is not one", a, z,
               router, quote(port));
      }
      known.push_back(port);
    }
  }
  return ports;
}

std::set<std::string> subnets_of(const RouterState& state) {
  std::set<std::string> subnets;
  for (Id layer = 0; layer < state.layers.size(); ++layer) {
    subnets.insert(
        fmt::format("{}/{}", state.addressing.address(state.number, layer), state.addressing.subnet_length));
  }
  return subnets;
}

Addressing addressing_of(const AddressChoice& choice, const std::vector<RouterState>& states) {
  const Addressing now = std::ranges::min_element(states, {}, &RouterState::number)->addressing;
  return {choice.select.value_or(now.select), choice.prefix.value_or(now.prefix),
          choice.subnet_length.value_or(now.subnet_length)};
}

}  // namespace

Json deploy(client::OwnTask& task, const fabric::Topology& topology, const fabric::Tables& tables,
            const AddressChoice& choice) {
  Json names = Json::array();
  for (const fabric::Router& router : topology.routers) names.push_back(router.name);
  const Json region = task.lock({{"names", names}});
  const Json ports = checked_ports(topology, task.get(region, {{"links", true}}));

  std::vector<RouterState> states;
  states.reserve(topology.routers.size());
  const Json stored = task.get(region, {{"attribute", "fabric"}});
  for (const fabric::Router& router : topology.routers)
    states.push_back(RouterState::from_json(stored.value(router.name, Json()), router.name));
  const Addressing addressing = addressing_of(choice, states);
  Transition transition(topology, tables, addressing, std::move(states));
  Json needs = {{"select", addressing.select}, {"prefix", addressing.prefix}, {"ports", ports}};
  for (Id router = 0; router < names.size(); ++router) {
    needs["subnets"][topology.routers[router].name] = subnets_of(transition.states()[router]);
  }
  task.call("apply", {{"region", region}, {"function", "fabric_ready"}, {"arguments", needs}});

  Json result = {
      {"select", addressing.select}, {"layers", tables.layers()}, {"entries", transition.changed_entries()}};
  for (std::vector<Id> round = transition.next_round(); !round.empty(); round = transition.next_round()) {
    Json values;
    for (const Id router : round)
      values[topology.routers[router].name] = transition.states()[router].to_json();
    push_states(task, values);
    result["rounds"].push_back(round.size());
  }
  for (Id layer = 0; layer < tables.layers(); ++layer) {
    if (addressing.select == "dscp") result["dscp"].push_back(dscp_of(layer));
    for (Id router = 0; router < names.size(); ++router) {
      result["addresses"][topology.routers[router].name].push_back(
          addressing.address(transition.states()[router].number, layer));
    }
  }
  return result;
}

Json withdraw(client::OwnTask& task, const Json& selector) {
  const Json stored = task.get(task.lock(selector), {{"attribute", "fabric"}});
  Json values, names;
  for (const auto& [name, state] : stored.items()) {
    if (RouterState::from_json(state, name).number == fabric::kNone) continue;
    values[name] = nullptr;
    names.push_back(name);
  }
  if (names.empty()) reject("none of those devices has a fabric deployed");
  push_states(task, values);
  return {{"withdrawn", names}};
}

}  // namespace interlock::rollout
