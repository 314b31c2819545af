#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sfp/formula.hpp"
#include "sfp/program.hpp"

namespace interlock::sfp {

// An attribute: one fixed value, or a value for each fact of a variable.
struct Reading {
  Value value = Value::undefined;
  Variable variable = kFixed;
  std::span<const Value> values;
  bool sorted = false;  // The values are in order and distinct.
};

struct Tally {
  std::int64_t members = 0;
  std::int64_t counted = 0;
};

// What statements are about: a planning task's objects, or the engine's inventory with its unfinished work.
class World {
 public:
  virtual ~World() = default;

  virtual const std::string& name(Object object) const = 0;

  // The reading stays valid while a statement is ground.
  virtual Reading read(Object object, Name attribute) = 0;
  virtual Node exists(Object /*object*/) { return kTrue; }

  // The devices, links or objects that a set ranges over, before its `where`. Not asked about neighbours.
  virtual std::vector<Object> members(const Set& set) = 0;

  // Those of a counted set's group that members() left out, as nothing about them can change.
  virtual Tally others(const Set& /*set*/, Value /*group*/) { return {}; }

  virtual bool includes(const Set& set, Object device) = 0;

  // Each link at a device, with the device at its far end.
  virtual std::vector<std::pair<Object, Object>> links_at(Object device) = 0;

  virtual std::shared_ptr<const Wiring> wiring() = 0;
};

// A link's `capacity`, `speed`, `LINK_SPEED` or `bandwidth`, given as a number or as text such as "100G";
// else 1.
double link_capacity(Program& program, World& world, Object link);

inline constexpr std::array<std::string_view, 4> kCapacityAttributes = {"capacity", "speed", "LINK_SPEED",
                                                                        "bandwidth"};

}  // namespace interlock::sfp
