#pragma once

#include "workspace/workspace.hpp"

namespace interlock::workspace {

// Where the functions and rules that count are: on a team's server the published ones, and otherwise the
// workspace's own.
inline Path files_in_force(const Workspace& workspace) {
  const Path state = workspace.root() / ".interlock";
  return exists(state / "team.json") ? state / "published" : workspace.root();
}

}  // namespace interlock::workspace
