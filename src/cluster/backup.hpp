#pragma once

#include <optional>

#include "store/address.hpp"
#include "upkeep/copy.hpp"
#include "workspace/workspace.hpp"

// A backup is one SQLite file, whichever database the store is in. It holds the store as it was at one
// moment, and the private files with their key, so it is as secret as .interlock/ is.

namespace interlock::cluster {

// A server may be running. The file appears whole or not at all, and must not exist.
upkeep::Census back_up(const workspace::Workspace& workspace, const Path& file);

struct Restored {
  upkeep::Census census;
  std::string store;
  Path earlier;  // What was replaced, or empty.
};

struct Restoration {
  Path file;
  std::optional<store::Address> address;  // By default, where the workspace's store is now.
  bool replace = false;                   // Otherwise a store that holds work is a `refused` error.

  bool assume_ended = false;  // Otherwise one with open tasks is.

  // Called when all is ready, if the workspace must have no server. Returns its lock.
  std::function<Descriptor()> lock_workspace;
};

// Makes the store what the backup holds, or changes nothing. A team's leader and workers lose their leases,
// and start again from what was restored.
Restored restore(const workspace::Workspace& workspace, const Restoration& restoration);

}  // namespace interlock::cluster
