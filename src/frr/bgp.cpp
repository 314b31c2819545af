#include "frr/bgp.hpp"

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/text.hpp"

namespace interlock::frr {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPoll = 150ms;

Peer read_peer(const std::string& vrf, const std::string& name, const Json& shown) {
  const Json statistics = shown.value("messageStats", Json::object());
  Peer peer = {.vrf = vrf,
               .address = shown.value("hostForeign", name),
               .updates_sent = statistics.value("updatesSent", 0L),
               .updates_received = statistics.value("updatesRecv", 0L),
               .queued = statistics.value("depthOutq", 0L) + statistics.value("depthInq", 0L),
               .advertisement_interval = Duration(shown.value("minBtwnAdvertisementRunsTimerMsecs", 0L))};
  if (peer.address.starts_with("fe80:") && shown.contains("bgpNeighborAddr")) peer.address += "%" + name;
  for (const Json& family : shown.value("addressFamilyInfo", Json::object())) {
    if (family.value("sentPrefixCounter", 0L) == 0) continue;
    peer.has_our_routes = true;
    const std::string communities = lower_case(family.value("commAttriSentToNbr", ""));
    peer.deaf_to_drain |= shown.value("nbrExternalLink", false) &&
                          communities.find("standard") == std::string::npos && communities != "all";
  }
  return peer;
}

long traffic_of(const Peers& peers) {
  long updates = 0;
  for (const auto& [name, peer] : peers) updates += peer.updates_sent + peer.updates_received;
  return updates;
}

// Polls until nothing is `awaited`, and then for a lull in updates, which a busy router may never have.
void settle(Router& router, Duration lull, std::string_view what,
            const std::function<std::vector<std::string>(const Peers&)>& awaited) {
  constexpr Duration kLongestWaitForLull = 5s;
  std::optional<remote::Deadline> give_up;
  remote::Deadline calm_at;
  for (long last = -1;;) {
    const Peers peers = established_peers(router);
    const std::vector<std::string> names = awaited(peers);
    if (std::exchange(last, traffic_of(peers)) != traffic_of(peers)) calm_at = remote::deadline_in(lull);
    if (names.empty() && !give_up) give_up = remote::deadline_in(kLongestWaitForLull);
    if (names.empty() && remote::time_until(std::min(calm_at, *give_up)) <= 0ms) return;
    if (pause(kPoll, router.request().deadline - 1s)) continue;
    if (names.empty()) return;
    fail(Error::Kind::failed, "{} {}", what, list_some(names));
  }
}

}  // namespace

Peers established_peers(Router& router) {
  Peers peers;
  const Json vrfs = router.show_json("show bgp vrf all neighbors");
  for (const auto& [vrf, neighbors] : vrfs.items()) {
    for (const auto& [name, shown] : neighbors.items()) {
      if (!shown.is_object() || shown.value("bgpState", "") != "Established") continue;
      peers.emplace(vrf == "default" ? name : fmt::format("{} in vrf {}", name, vrf),
                    read_peer(vrf, name, shown));
    }
  }
  return peers;
}

void await_announcement(Router& router, const Peers& before) {
  if (before.empty()) return;
  // FRR sends no update for a route that already looked so, such as one from a neighbour that is drained.
  constexpr Duration kLongestSilence = 5s;
  const remote::Deadline start = remote::deadline_in(0ms);
  settle(router, 2 * kPoll, "BGP updates have not gone out to", [&](const Peers& peers) {
    std::vector<std::string> untold;
    for (const auto& [name, peer] : peers) {
      const auto earlier = before.find(name);
      const bool silent =
          earlier != before.end() && peer.has_our_routes && peer.updates_sent == earlier->second.updates_sent;
      const bool due = remote::time_until(start + peer.advertisement_interval + kLongestSilence) > 0ms;
      if (peer.queued > 0 || (silent && due)) untold.push_back(name);
    }
    return untold;
  });
}

void await_sessions(Router& router, const Peers& before) {
  if (before.empty()) return;
  constexpr Duration kLull = 1500ms;  // FRR holds the first routes of a new session back for about a second.
  settle(router, kLull, "the router is back, but not its BGP sessions with", [&](const Peers& peers) {
    std::vector<std::string> missing;
    for (const auto& [name, earlier] : before) {
      const auto peer = peers.find(name);
      if (peer == peers.end() || (earlier.updates_received > 0 && peer->second.updates_received == 0))
        missing.push_back(name);
    }
    if (!missing.empty()) router.forget_daemons();  // bgpd may have started after vtysh did.
    return missing;
  });
}

}  // namespace interlock::frr
