#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rollback/kind.hpp"

namespace interlock::rollback {

// A step on one device where it did, or may have, taken effect.
struct Effect {
  std::string device;
  bool completed = true;
  bool idle = false;  // The device was already as the step would leave it.
};

// One step of a task's log.
struct Done {
  Kind kind = Kind::edit;
  std::string_view op;
  std::string_view undo;  // The op that undoes it.
  std::string arguments;  // A prepare and an unprepare cancel only if these are equal.
  std::vector<Effect> effects;
};

struct Undo {
  std::size_t step = 0;  // An index into the log.
  std::vector<std::string> devices;

  bool operator==(const Undo&) const = default;
};

// What to undo, in order, so that each device ends as it began. It plans each device alone, for any log, and
// agrees with Table 1 of the Occam paper on the logs that the table's grammar parses:
//  - Steps are undone last first, failed ones too, since they may have taken effect.
//  - A push is undone after the edits that led up to it, as it follows the store.
//  - A drain, undrain, prepare or unprepare that found nothing to do needs no undoing.
//  - A prepare that was taken down again needs none either, nor a drain that was lifted at once.
// Irreversible steps appear where their undoing would belong.
std::vector<Undo> plan(std::span<const Done> log);

}  // namespace interlock::rollback
