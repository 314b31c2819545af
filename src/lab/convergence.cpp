#include "lab/convergence.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "remote/text.hpp"

namespace interlock::lab {
namespace {

using namespace std::chrono_literals;

// The node's kernel tables are read from outside, which costs far less than asking FRR.
std::string kernel_table(const Lab& lab, const Node& node, std::string_view table) {
  const auto init = lab.init_of(node.id);
  if (!init) fail(Error::Kind::unavailable, "{} stopped", node.device);
  return read_file(fmt::format("/proc/{}/net/{}", *init, table));
}

bool has_sessions(const Lab& lab, const Node& node) {
  constexpr std::string_view kBgpPort = ":00B3";
  constexpr std::string_view kEstablished = "01";
  const std::string sockets = kernel_table(lab, node, "tcp");
  const auto sessions = std::ranges::count_if(remote::split(sockets, "\n"), [&](std::string_view line) {
    const auto fields = remote::split(line, " ");
    return fields.size() > 3 && fields[3] == kEstablished &&
           (fields[1].ends_with(kBgpPort) || fields[2].ends_with(kBgpPort));
  });
  const auto expected = std::ranges::count_if(node.ports, &Port::up);
  return sessions >= expected &&
         (expected == 0 || remote::mentions(kernel_table(lab, node, "route"), "\tFFFFFFFF\t"));
}

}  // namespace

void await_convergence(const Lab& lab, const Plan& plan, remote::Deadline deadline) {
  const auto wait = [&](std::string_view fault) {
    if (remote::time_until(deadline) <= 0ms) fail(Error::Kind::unavailable, "timed out: {}", fault);
    std::this_thread::sleep_for(250ms);
  };
  for (const Node& node : plan.nodes) {
    while (!has_sessions(lab, node)) wait(node.device + " lacks some of its BGP sessions");
  }
  constexpr Duration kLull = 2s;  // FRR holds the first routes of a new session back for over a second.
  std::string last;
  for (auto calm_at = remote::deadline_in(kLull); remote::time_until(calm_at) > 0ms;
       wait("routes keep changing")) {
    std::string routes;
    for (const Node& node : plan.nodes) routes += kernel_table(lab, node, "route");
    if (std::exchange(last, routes) != routes) calm_at = remote::deadline_in(kLull);
  }
}

}  // namespace interlock::lab
