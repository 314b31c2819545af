#pragma once

#include <optional>
#include <string>
#include <vector>

#include "network/record.hpp"

namespace interlock::network {

// One write to one device or link, with what it takes to undo it.
struct Change {
  enum class Kind { add, update, remove };
  enum class Subject { device, link };

  Kind kind = Kind::update;
  Subject subject = Subject::device;
  std::string key;  // A device's name, or Link::key().
  Record after;     // Of an add, the whole record. Of an update, a patch in which null unsets.
  Record before;    // Filled in by Draft::apply: the patch that undoes an update, or the record removed.

  // The device, or the two ends of the link.
  std::vector<std::string> devices() const;

  // Turns the record as this change left it into the record as it found it. Nothing stands for no record.
  void revert(std::optional<Record>& record) const;
};

}  // namespace interlock::network
