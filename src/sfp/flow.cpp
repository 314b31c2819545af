#include "sfp/flow.hpp"

#include <algorithm>
#include <cmath>

namespace interlock::sfp {

Flow::Flow(const Wiring& wiring, bool disjoint)
    : arrival_(2 * wiring.devices.size()), seen_(2 * wiring.devices.size()) {
  const auto join = [&](std::uint32_t from, std::uint32_t to, std::uint32_t signal, double capacity) {
    arcs_.push_back({to, signal, disjoint ? 1 : capacity});
    arcs_.push_back({from, signal, 0});
  };
  for (std::uint32_t device = 0; device < wiring.devices.size(); ++device) {
    join(2 * device, 2 * device + 1, Topology::kPerDevice * device + Topology::kUp, HUGE_VAL);
  }
  std::uint32_t signal = Topology::kPerDevice * wiring.devices.size();
  for (const Wiring::Link& link : wiring.links) {
    join(2 * link.a_end + 1, 2 * link.z_end, signal, link.capacity);
    join(2 * link.z_end + 1, 2 * link.a_end, signal++, link.capacity);
  }
  leaving_ = Lists<std::uint32_t>::grouped(seen_.size(), [&](const auto& add) {
    for (std::uint32_t arc = 0; arc < arcs_.size(); ++arc) add(arcs_[arc ^ 1].to, arc);
  });
}

std::optional<std::uint32_t> Flow::search(std::uint32_t source, const Topology::Signals& signals) {
  seen_[2 * source] = seen_[2 * source + 1] = ++searches_;
  queue_ = {2 * source + 1};
  for (std::size_t next = 0; next < queue_.size(); ++next) {
    for (const std::uint32_t index : leaving_[queue_[next]]) {
      const Arc& arc = arcs_[index];
      if (seen_[arc.to] == searches_ || arc.flow >= arc.capacity || signals[arc.signal] == 0) continue;
      seen_[arc.to] = searches_;
      arrival_[arc.to] = index;
      if (arc.to % 2 == 0 && signals[Topology::kPerDevice * (arc.to / 2) + Topology::kTarget] != 0)
        return arc.to;
      queue_.push_back(arc.to);
    }
  }
  return std::nullopt;
}

double Flow::from(std::uint32_t source, const Topology::Signals& signals, double enough) {
  double total = 0;
  std::vector<std::uint32_t> used;
  while (total < enough) {
    const std::optional<std::uint32_t> end = search(source, signals);
    if (!end) break;
    const std::size_t first = used.size();
    double amount = HUGE_VAL;
    for (std::uint32_t point = *end; point != 2 * source + 1; point = arcs_[used.back() ^ 1].to) {
      const Arc& arc = arcs_[used.emplace_back(arrival_[point])];
      amount = std::min(amount, arc.capacity - arc.flow);
    }
    for (const std::uint32_t index : std::span(used).subspan(first)) {
      Arc& arc = arcs_[index];
      // Full despite rounding.
      arc.flow = arc.capacity - arc.flow == amount ? arc.capacity : arc.flow + amount;
      arcs_[index ^ 1].flow = -arc.flow;
    }
    total += amount;
  }
  for (const std::uint32_t index : used) arcs_[index].flow = arcs_[index ^ 1].flow = 0;
  return total;
}

}  // namespace interlock::sfp
