#pragma once

#include "network/attributes.hpp"

namespace interlock::network {

// All that the store knows of one device or link.
struct Record {
  Attributes attributes;  // The user's.
  Attributes notes;       // Interlock's own: where it was imported from, what was pushed, its config tree.

  bool empty() const { return attributes.empty() && notes.empty(); }

  void patch(const Record& patch) {
    attributes.patch(patch.attributes);
    notes.patch(patch.notes);
  }

  Record inverse_of(const Record& patch) const {
    return {attributes.inverse_of(patch.attributes), notes.inverse_of(patch.notes)};
  }

  bool operator==(const Record&) const = default;
};

}  // namespace interlock::network
