// Draining is BGP graceful shutdown (RFC 8326) and OSPF's maximum metric (RFC 6987). Both make the router's
// routes the least preferred rather than withdraw them, so packets have a path at every moment.

#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frr/bgp.hpp"
#include "frr/step.hpp"
#include "remote/text.hpp"

namespace interlock::frr {
namespace {

using namespace std::chrono_literals;
using config::Configuration;
using config::Line;

constexpr std::string_view kGracefulShutdown = "bgp graceful-shutdown";

// An OSPF instance with no area carries nothing, and would not show that it is drained.
bool has_area(const Configuration& running, std::string_view header) {
  const std::string on_port = fmt::format(" {} ", config::words_of(header)[1]);
  const auto names_area = [](std::string_view line) {
    return remote::mentions(config::text_of(line), " area ");
  };
  return std::ranges::any_of(running.inside(header), names_area) ||
         std::ranges::any_of(running.starting_with("interface "), [&](std::string_view line) {
           return names_area(line) && config::text_of(line).starts_with("ip") &&
                  remote::mentions(config::text_of(line), on_port);
         });
}

// The lines that a drained router has.
std::vector<Line> drain_lines(const Configuration& running) {
  static const std::vector<std::pair<config::Patterns, std::string_view>> kWays = {
      {{"router bgp"}, kGracefulShutdown},
      {{"router ospf"}, "max-metric router-lsa administrative"},
      {{"router ospf6"}, "stub-router administrative"}};
  std::vector<Line> lines;
  for (const std::string_view header : running.starting_with("router ")) {
    for (const auto& [protocol, text] : kWays) {
      if (!config::section_of(header).empty() || !protocol.match(config::words_of(header))) continue;
      if (text != kGracefulShutdown && !has_area(running, header)) continue;
      // Set for all instances at once, it cannot be set for one as well.
      lines.push_back(text == kGracefulShutdown && running.has(text) ? Line(text)
                                                                     : config::line_in(header, text));
    }
  }
  return lines;
}

// `running`, with these for its drain lines.
Configuration with_drain(const Configuration& running, const std::vector<Line>& lines) {
  const config::Dialect& dialect = config::frr_dialect();
  Configuration target;
  for (const Line& line : running.lines()) {
    if (!dialect.is_drain(line)) target.add(line);
  }
  for (const Line& line : lines) {
    const std::string_view section = config::section_of(line);
    if (dialect.is_drain(line) && (section.empty() || running.has(section))) target.add(line);
  }
  return target;
}

long packets_forwarded(Router& router) {
  constexpr std::string_view kCount =
      R"(awk '$1 == "Ip:" { n += $7 } $1 == "Ip6OutForwDatagrams" { n += $2 } END { printf "%.0f", n }')";
  const bool in_netns = !router.request().endpoint.text("netns").empty();
  const Ran ran = router.look(fmt::format("{}cat /proc/net/snmp /proc/net/snmp6 2> /dev/null | {}",
                                          in_netns ? "privileged " : "", kCount));
  long count = 0;
  if (std::from_chars(ran.output.data(), ran.output.data() + ran.output.size(), count).ec != std::errc()) {
    fail(Error::Kind::failed, "cannot count the packets that it forwards: {}", trimmed(ran.output));
  }
  return count;
}

// Traffic that has no other way, such as that of a host with one link, rightly goes on.
void await_quiet(const Step& step) {
  constexpr Duration kWindow = 250ms;
  const bool required = step.input("quiet") == true;
  const auto give_up = std::min(remote::deadline_in(required ? 30s : 3s), step.request.deadline - 1s);
  long passed = 0;
  for (long count = packets_forwarded(step.router); pause(kWindow, give_up); count += passed) {
    passed = packets_forwarded(step.router) - count;
    if (passed == 0) return;
  }
  step.reply.message =
      fmt::format("it is drained, but still forwards about {} packets a second that have no other way",
                  passed * (1s / kWindow));
  if (required) fail(Error::Kind::failed, "{}", step.reply.message);
}

void propose_drain(const Step& step, bool drained) {
  const Configuration& running = step.editor.running();
  const auto edit =
      config::difference(running, with_drain(running, drained ? drain_lines(running) : std::vector<Line>()),
                         config::frr_dialect());
  if (drained) {
    std::vector<std::string> deaf;
    for (const auto& [name, peer] : established_peers(step.router)) {
      if (peer.deaf_to_drain) deaf.push_back(name);
    }
    if (!deaf.empty())
      fail(Error::Kind::failed, "it cannot be drained, since it sends no communities to {}", list_some(deaf));
  }
  step.editor.propose(edit);
}

}  // namespace

std::optional<bool> is_drained(const Configuration& running) {
  std::vector<Line> lines = drain_lines(running);
  if (lines.empty()) return std::nullopt;
  // Whoever drains by hand may leave the IGP alone.
  const auto of_igp = [](const Line& line) { return !line.ends_with(kGracefulShutdown); };
  if (!std::ranges::all_of(lines, of_igp)) std::erase_if(lines, of_igp);
  return std::ranges::all_of(lines, [&](const Line& line) { return running.has(line); });
}

void drain(const Step& step, bool drained) {
  if (step.action() == device::Action::propose) return propose_drain(step, drained);
  const Peers before = established_peers(step.router);
  if (step.action() == device::Action::undo) {
    step.editor.restore(with_drain(step.editor.running(), step.editor.saved().lines()));
  } else {
    step.editor.perform([&](const Configuration& after) {
      const bool done = drained ? is_drained(after) != false : after == with_drain(after, {});
      return std::vector<std::string>(done ? 0 : 1, "the running configuration does not show it");
    });
  }
  if (remote::mentions(step.reply.commands, kGracefulShutdown)) await_announcement(step.router, before);
  if (is_drained(step.editor.running()) == true) await_quiet(step);
}

}  // namespace interlock::frr
