#pragma once

#include <optional>
#include <string>
#include <vector>

#include "network/record.hpp"

namespace interlock::network {

// One write to one device, link or resource, with what it takes to undo it.
struct Change {
  enum class Kind { add, update, remove };
  // A resource is anything else that is stored and locked by name, such as a service instance.
  enum class Subject { device, link, resource };

  Kind kind = Kind::update;
  Subject subject = Subject::device;
  std::string key;  // A device's name, Link::key(), or any text for a resource.
  Record after;     // Of an add, the whole record. Of an update, a patch in which null unsets.
  Record before;    // Filled in by Draft::apply: the patch that undoes an update, or the record removed.

  // The names that it needs locked: the device, the two ends of the link, or region::resource_name().
  std::vector<std::string> devices() const;

  // Turns the record as this change left it into the record as it found it. Nothing stands for no record.
  void revert(std::optional<Record>& record) const;
};

// The device or resource that a locked name stands for, and its key.
std::pair<Change::Subject, std::string> subject_named(std::string_view name);

}  // namespace interlock::network
