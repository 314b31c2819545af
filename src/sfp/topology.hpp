#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sfp/lists.hpp"
#include "sfp/value.hpp"

namespace interlock::sfp {

// All devices and links, up or not. Here each goes by its position in its list.
struct Wiring {
  struct Link {
    Object object;
    std::uint32_t a_end;
    std::uint32_t z_end;
    double capacity;
  };
  struct Hop {
    std::uint32_t device;
    std::uint32_t link;
  };

  Wiring(std::vector<Object> devices, std::vector<Link> links);

  std::vector<Object> devices;
  std::vector<Link> links;
  Lists<Hop> hops;  // By device.
};

// A condition on a wiring: each source is connected, or has enough paths or capacity, to the targets.
class Topology {
 public:
  enum class Demand { mutual, reach, paths, capacity };

  // What the condition depends on: three signals for each device, and then one for each link, which says that
  // it is up. No signal does harm by being on.
  using Signals = std::vector<std::uint8_t>;
  enum Signal : std::size_t { kUp, kExcused, kTarget, kPerDevice };  // Excused: not a source, for now.

  // A source that has less than it needs.
  struct Shortfall {
    std::uint32_t device;
    double has;  // Paths, or percent of capacity.
  };

  // `bound` is a number of paths or a percentage, which is of the capacity to `targets` when all is up.
  Topology(std::shared_ptr<const Wiring> wiring, Demand demand, std::int64_t bound,
           const std::vector<bool>& targets);

  const Wiring& wiring() const { return *wiring_; }
  Demand demand() const { return demand_; }
  std::size_t link_signal(std::size_t link) const { return kPerDevice * wiring_->devices.size() + link; }
  bool excuses(std::size_t signal) const {
    return signal < link_signal(0) && signal % kPerDevice == kExcused;
  }

  // In the order of the devices, and no more than `most`.
  std::vector<Shortfall> shortfalls(const Signals& signals, std::size_t most = SIZE_MAX) const;
  bool holds(const Signals& signals) const { return shortfalls(signals, 1).empty(); }

  // Keeps the sources that have less than they had. Among mutually connected devices no side of a cut is the
  // wrong one, so there it is their number that must grow.
  void keep_worse(std::vector<Shortfall>& after, const std::vector<Shortfall>& before) const;

 private:
  std::vector<Shortfall> unconnected(const Signals& signals, std::size_t most) const;
  std::vector<Shortfall> underserved(const Signals& signals, std::size_t most) const;
  std::vector<std::uint32_t> label_islands(const Signals& signals) const;
  std::uint32_t main_island(const Signals& signals, const std::vector<std::uint32_t>& islands) const;

  std::shared_ptr<const Wiring> wiring_;
  Demand demand_;
  std::int64_t bound_;
  Signals intact_;
  mutable std::vector<double> full_capacity_;  // By device; negative until needed.
};

}  // namespace interlock::sfp
