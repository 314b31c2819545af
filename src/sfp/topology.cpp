#include "sfp/topology.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "sfp/flow.hpp"

namespace interlock::sfp {
namespace {

constexpr std::uint32_t kNoIsland = 0;

bool on(const Topology::Signals& signals, std::uint32_t device, Topology::Signal signal) {
  return signals[Topology::kPerDevice * device + signal] != 0;
}

}  // namespace

Wiring::Wiring(std::vector<Object> all_devices, std::vector<Link> all_links)
    : devices(std::move(all_devices)), links(std::move(all_links)) {
  hops = Lists<Hop>::grouped(devices.size(), [&](const auto& add) {
    for (std::uint32_t link = 0; link < links.size(); ++link) {
      add(links[link].a_end, Hop{links[link].z_end, link});
      add(links[link].z_end, Hop{links[link].a_end, link});
    }
  });
}

Topology::Topology(std::shared_ptr<const Wiring> wiring, Demand demand, std::int64_t bound,
                   const std::vector<bool>& targets)
    : wiring_(std::move(wiring)), demand_(demand), bound_(bound) {
  if (demand != Demand::capacity) return;
  intact_.assign(link_signal(wiring_->links.size()), 1);
  for (std::size_t device = 0; device < targets.size(); ++device)
    intact_[kPerDevice * device + kTarget] = targets[device];
  full_capacity_.assign(targets.size(), -1);
}

std::vector<Topology::Shortfall> Topology::shortfalls(const Signals& signals, std::size_t most) const {
  return demand_ == Demand::mutual || demand_ == Demand::reach ? unconnected(signals, most)
                                                               : underserved(signals, most);
}

void Topology::keep_worse(std::vector<Shortfall>& after, const std::vector<Shortfall>& before) const {
  if (demand_ == Demand::mutual && after.size() <= before.size()) after.clear();
  std::erase_if(after, [&](const Shortfall& now) {
    const auto was = std::ranges::lower_bound(before, now.device, {}, &Shortfall::device);
    return was != before.end() && was->device == now.device && was->has <= now.has + 1e-6;
  });
}

// Numbers the connected sets of devices that are up. For `reach`, only those with a target.
std::vector<std::uint32_t> Topology::label_islands(const Signals& signals) const {
  std::vector<std::uint32_t> islands(wiring_->devices.size(), kNoIsland);
  const std::uint8_t* link_up = signals.data() + link_signal(0);
  std::vector<std::uint32_t> queue;
  std::uint32_t island = kNoIsland;
  for (std::uint32_t first = 0; first < islands.size(); ++first) {
    if (islands[first] != kNoIsland || !on(signals, first, demand_ == Demand::reach ? kTarget : kUp))
      continue;
    islands[first] = ++island;
    queue = {first};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const auto [device, link] : wiring_->hops[queue[next]]) {
        if (islands[device] != kNoIsland || link_up[link] == 0 || !on(signals, device, kUp)) continue;
        islands[device] = island;
        queue.push_back(device);
      }
    }
  }
  return islands;
}

// The island with the most sources on it or, if they may be drained, beside it.
std::uint32_t Topology::main_island(const Signals& signals, const std::vector<std::uint32_t>& islands) const {
  std::vector<std::uint32_t> sources(islands.size() + 1);
  std::vector<std::uint32_t> last(islands.size() + 1, UINT32_MAX);
  for (std::uint32_t device = 0; device < islands.size(); ++device) {
    if (on(signals, device, kExcused)) continue;
    if (islands[device] != kNoIsland) {
      ++sources[islands[device]];
      continue;
    }
    for (const auto [peer, link] : wiring_->hops[device]) {
      const std::uint32_t island = islands[peer];
      if (signals[link_signal(link)] != 0 && std::exchange(last[island], device) != device) ++sources[island];
    }
  }
  sources[kNoIsland] = 0;
  return std::ranges::max_element(sources) - sources.begin();
}

std::vector<Topology::Shortfall> Topology::unconnected(const Signals& signals, std::size_t most) const {
  const std::vector<std::uint32_t> islands = label_islands(signals);
  const std::uint32_t main = demand_ == Demand::mutual ? main_island(signals, islands) : kNoIsland;
  const auto arrived = [&](std::uint32_t device) {
    return islands[device] != kNoIsland && (demand_ == Demand::reach || islands[device] == main);
  };
  const auto leads_there = [&](const Wiring::Hop& hop) {
    return signals[link_signal(hop.link)] != 0 && arrived(hop.device);
  };
  std::vector<Shortfall> found;
  std::size_t sources = 0;
  for (std::uint32_t device = 0; device < islands.size(); ++device) {
    if (on(signals, device, kExcused)) continue;
    ++sources;
    if (found.size() < most && !arrived(device) && std::ranges::none_of(wiring_->hops[device], leads_there)) {
      found.push_back({device, 0});
    }
  }
  if (demand_ == Demand::mutual && sources == 1) found.clear();
  return found;
}

std::vector<Topology::Shortfall> Topology::underserved(const Signals& signals, std::size_t most) const {
  constexpr double kRounding = 1e-9;
  const bool paths = demand_ == Demand::paths;
  Flow flow(*wiring_, paths);
  std::vector<Shortfall> found;
  for (std::uint32_t device = 0; device < wiring_->devices.size() && found.size() < most; ++device) {
    if (on(signals, device, kExcused)) continue;
    if (!paths && full_capacity_[device] < 0) full_capacity_[device] = flow.from(device, intact_, HUGE_VAL);
    const double unit = paths ? 1 : full_capacity_[device] / 100;
    const double wanted = unit * static_cast<double>(bound_) * (1 - kRounding);
    const double has = unit > 0 ? flow.from(device, signals, wanted) : 0;
    if (unit > 0 ? has < wanted : bound_ > 0) found.push_back({device, unit > 0 ? has / unit : 0});
  }
  return found;
}

}  // namespace interlock::sfp
