#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lock/table.hpp"
#include "schedule/trace.hpp"

namespace interlock::schedule {

// A lock scheduler, as the simulator sees it. A task is known by its index in the trace.
class Locks {
 public:
  virtual ~Locks() = default;

  // `arrival` is that of the task's first run.
  virtual void request(lock::TaskId task, const std::vector<Trace::Claim>& claims, Time arrival,
                       Time now) = 0;
  virtual void leave(lock::TaskId task, Time now, bool completed) = 0;
  virtual std::vector<lock::Verdict> take_verdicts() = 0;

  // Some tasks wait and none runs.
  virtual void stalled() {}

  virtual std::optional<Time> next_tick() const { return std::nullopt; }
  virtual void tick(Time /*now*/) {}

  // How many things are locked or waited for.
  virtual std::size_t count() const = 0;
};

// The server's own table. Both `trace` and `devices` must outlive the result.
std::unique_ptr<Locks> make_region_locks(const Trace& trace, const region::NameIndex& devices,
                                         lock::Policy policy);

// For each region of a trace, the units (devices or datacenters) that it touches. Units are numbered densely.
using Units = std::vector<std::vector<std::uint32_t>>;

Units device_units(const Trace& trace, const region::NameIndex& devices);

// A device's datacenter is the first group of `pattern`, or else all that it finds in the device's name.
Units datacenter_units(const Trace& trace, const region::NameIndex& devices, const std::string& pattern);

// The paper's baseline, with a lock for each unit.
std::unique_ptr<Locks> make_unit_locks(Units units, lock::Policy policy);

}  // namespace interlock::schedule
