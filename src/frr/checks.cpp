// The built-in tests, and the check that stands in for an upgrade that the user has not defined.

#include "base/error.hpp"
#include "base/text.hpp"
#include "frr/bgp.hpp"
#include "frr/ports.hpp"
#include "frr/step.hpp"
#include "remote/text.hpp"

namespace interlock::frr {
namespace {

using namespace std::chrono_literals;
using remote::shell_quote;

// Routes and sessions that the step before brought about get this long to appear.
constexpr Duration kPatience = 8s;

// As the last words of a ping command.
std::set<std::string> neighbor_targets(Router& router) {
  std::set<std::string> targets;
  for (const auto& [name, peer] : established_peers(router)) {
    targets.insert((peer.vrf == "default" ? "" : "-I " + shell_quote(peer.vrf) + " ") +
                   shell_quote(peer.address));
  }
  if (!targets.empty()) return targets;
  const Json routes = router.show_json("show ip route");
  for (const Json& candidates : routes) {
    for (const Json& route : candidates) {
      if (route.value("protocol", "") == "kernel") continue;  // Such as the management network's gateway.
      for (const Json& hop : route.value("nexthops", Json::array())) {
        if (hop.value("active", false) && hop.value("afi", "") == "ipv4" && hop.contains("ip"))
          targets.insert(shell_quote(hop["ip"].get<std::string>()));
      }
    }
  }
  return targets;
}

std::vector<std::string> ports_to_test(const Step& step) {
  std::vector<std::string> ports = step.names("ports");
  if (!ports.empty()) return ports;
  std::set<std::string> linked;
  for (const Json& link : Json::parse(step.request.call.links.empty() ? "[]" : step.request.call.links)) {
    linked.insert(interface_name(link.at("port").get<std::string>()));
  }
  std::vector<std::string> enabled;
  const Json interfaces = step.router.show_json("show interface");
  for (const auto& [name, shown] : interfaces.items()) {
    if (shown.value("type", "") != "Ethernet" ||
        step.editor.running().has("interface " + name + "\nshutdown"))
      continue;
    if (linked.contains(name)) ports.push_back(name);
    if (shown.value("administrativeStatus", "") == "up") enabled.push_back(name);
  }
  return ports.empty() ? enabled : ports;
}

// Prints a line for each port that it is given, which ends in "ok" if all is well.
constexpr std::string_view kOpticTest = R"sh(
for port; do
  at=/sys/class/net/$port
  [ -d "$at" ] || { echo "$port: no such interface"; continue; }
  [ "$(cat "$at/carrier" 2> /dev/null)" = 1 ] || { echo "$port: no carrier"; continue; }
  alarms=$(ethtool -m "$port" 2> /dev/null | sed -n 's/^[[:space:]]*\(.* alarm\)[[:space:]]*: On$/\1/p' | tr '\n' ';')
  [ -z "$alarms" ] || { echo "$port: $alarms"; continue; }
  (
    read -r before < "$at/statistics/rx_errors"; sleep 0.3; read -r after < "$at/statistics/rx_errors"
    if [ "$before" = "$after" ]; then echo "$port: ok"; else echo "$port: receives damaged frames"; fi
  ) &
done
wait
)sh";

}  // namespace

void ping_test(const Step& step) {
  const auto give_up = std::min(remote::deadline_in(kPatience), step.request.deadline);
  std::set<std::string> targets;
  for (const std::string& target : step.names("target", "ping_target")) targets.insert(shell_quote(target));
  while (targets.empty() && (targets = neighbor_targets(step.router)).empty()) {
    if (!pause(250ms, give_up))
      fail(Error::Kind::failed, "it has no BGP session or next hop to ping; give a `target`");
  }
  const std::vector<std::string> source = step.names("source");
  const std::string ping =
      "privileged ping -n -q -A -c 3 -w 2" + (source.empty() ? "" : " -I " + shell_quote(source[0]));
  do {
    std::string script;
    for (const std::string& target : targets) {
      script += fmt::format("{{ {} {} > /dev/null && echo {}; }} &\n", ping, target,
                            shell_quote("answered: " + target));
    }
    const std::string output = step.router.look(script + "wait").output;
    std::erase_if(targets, [&](const std::string& target) {
      const std::string line = fmt::format("answered: {}\n", target);
      return remote::mentions(output, line) && (step.reply.output += line, true);
    });
    if (targets.empty()) return void(step.reply.outcome = device::Outcome::unchanged);
    const std::size_t complaint = output.find("ping: ");
    step.reply.message = complaint == std::string::npos
                             ? ""
                             : fmt::format(" ({})", remote::split(output.substr(complaint), "\n")[0]);
  } while (pause(250ms, give_up - 2s));
  fail(Error::Kind::failed, "no answer to ping from {}{}", list_some(targets), step.reply.message);
}

void optic_test(const Step& step) {
  std::vector<std::string> ports = ports_to_test(step);
  if (ports.empty()) fail(Error::Kind::failed, "it has no enabled Ethernet port to test");
  std::ranges::transform(ports, ports.begin(), shell_quote);
  const Ran ran = step.router.look(
      fmt::format("privileged sh -c {} sh {}", shell_quote(kOpticTest), fmt::join(ports, " ")));
  auto lines = remote::split(ran.output, "\n");
  std::ranges::sort(lines);
  step.reply.output = fmt::format("{}\n", fmt::join(lines, "\n"));
  std::erase_if(lines, [](std::string_view line) { return line.ends_with(": ok"); });
  if (!lines.empty() || ran.status != 0) fail(Error::Kind::failed, "{}", list_some(lines));
  step.reply.outcome = device::Outcome::unchanged;
}

void check_firmware(const Step& step) {
  step.reply.outcome = device::Outcome::unchanged;
  if (step.action() != device::Action::propose) return;
  const std::string shown = step.router.show("show version");
  const config::Words words = config::words_of(shown);
  const std::string_view version = words.size() > 1 ? words[1] : "";
  if (step.request.call.record.attributes.get_text("firmware") != version) {
    reject(
        "it runs FRR {}, which is not its attribute `firmware`. How a Linux router is upgraded differs from "
        "site to site, so define that in functions/upgrade.yaml, under `run: linux:`",
        version);
  }
  step.reply.predicted = step.request.call.assumed;
}

}  // namespace interlock::frr
