#include "lab/enrolment.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "client/own_task.hpp"
#include "remote/text.hpp"

namespace interlock::lab {
namespace {

using network::Attributes;

constexpr int kLockTimeout = 5;  // Seconds. Only a held task is likely to be in the way.

// Given each attribute's value by device.
void commit_values(client::OwnTask& task, const Json& values) {
  for (const auto& [attribute, each] : values.items()) task.set_each(attribute, each);
  task.commit();
}

bool is_enrolled(const Json& attributes) {
  return attributes.contains("lab") && attributes["lab"].contains("replaced");
}

Json own_attributes(const Json& attributes) {
  if (is_enrolled(attributes)) return attributes["lab"]["replaced"];
  Json own;
  for (const char* name : {"connection", "drained", "lab"}) own[name] = attributes.value(name, Json());
  return own;
}

std::string switch_socket(const Node& node) { return fmt::format(".interlock/lab/nodes/{}/p4", node.id); }

// Empty unless the node is a router that has a program, and ports to hosts.
std::vector<std::string> switch_arguments(const Plan& plan, const Node& node, const Json& attributes) {
  std::vector<std::string> words;
  for (const Port& port : node.ports) {
    if (!node.host && plan.nodes[port.peer].host) words.push_back("--inline=" + port.name);
  }
  if (words.empty() || !attributes.value("p4_program", Json()).is_string()) return {};
  for (const std::string option : {"include", "define", "entries"}) {
    for (const Json& value : attributes.value("p4_" + option, Json())) {
      if (value.is_string()) words.push_back(fmt::format("--{}={}", option, value.get<std::string>()));
    }
  }
  words.insert(words.end(), {"--socket", switch_socket(node), "--", attributes["p4_program"]});
  return words;
}

}  // namespace

Plan bring_up(const Lab& lab, client::Client& client, const std::string& pattern, const Options& options,
              Duration timeout) {
  if (client.workspace().settings().value("simulated", false)) {
    reject("interlock.yaml has `simulated: true`, so no task would reach the lab; set it to false");
  }
  client::OwnTask task(client, {{"name", "lab up"}, {"lock_timeout", kLockTimeout}});
  const Json region = task.lock({{"pattern", pattern}});
  if (lab.is_up()) reject("the lab is up already; `interlock lab down` ends it");
  const Json attributes = task.get(region);
  std::vector<Device> devices;
  for (const auto& [name, own] : attributes.items()) devices.push_back({name, Attributes::from_json(own)});
  std::vector<Cable> cables;
  for (const Json& link : task.get(region, {{"links", true}})) {
    cables.push_back({{link.at("a_end"), link.at("a_port"), link.at("z_end"), link.at("z_port")},
                      Attributes::from_json(link.at("value"))});
  }
  Plan plan = make_plan(devices, cables);

  Json values;
  const std::string serial = remote::random_word();
  for (Node& node : plan.nodes) {
    values["connection"][node.device] = {{"driver", "linux"},
                                         {"host", node.id},
                                         {"ssh_config", kSshConfiguration},
                                         {"serial", serial},
                                         {"defaults", false}};
    values["drained"][node.device] = nullptr;
    Json& facts = values["lab"][node.device] = describe(node, options);
    facts["replaced"] = own_attributes(attributes[node.device]);
    if (options.p4) node.p4_switch = switch_arguments(plan, node, attributes[node.device]);
    if (node.p4_switch.empty()) continue;
    facts["replaced"].emplace("p4_socket", attributes[node.device].value("p4_socket", Json()));
    values["p4_socket"][node.device] = switch_socket(node);
  }
  if (options.p4 && !values.contains("p4_socket"))
    reject("--p4 needs a router with the attribute p4_program and a link to a host");
  lab.start(plan, options, timeout);
  try {
    commit_values(task, values);
  } catch (const Error&) {
    lab.stop();
    throw;
  }
  return plan;
}

std::size_t withdraw(client::Client& client) {
  std::vector<std::string> names;
  const Json inventory = client.get("/inventory");
  for (const Json& device : inventory.at("devices")) {
    if (is_enrolled(device.at("attributes"))) names.push_back(device.at("name"));
  }
  if (names.empty()) return 0;
  client::OwnTask task(client, {{"name", "lab down"}, {"lock_timeout", kLockTimeout}});
  const Json attributes = task.get(task.lock({{"names", names}}));
  Json values;
  for (const auto& [device, current] : attributes.items()) {
    const Json own = own_attributes(current);
    for (const auto& [name, value] : own.items()) values[name][device] = value;
  }
  commit_values(task, values);
  return names.size();
}

}  // namespace interlock::lab
