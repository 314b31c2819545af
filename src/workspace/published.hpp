#pragma once

#include "workspace/workspace.hpp"

namespace interlock::workspace {

// The file whose presence makes the workspace a member of a team.
inline Path membership_file(const Workspace& workspace) { return workspace.root() / ".interlock/team.json"; }

// In a member, a link to the folder of the version in force.
inline Path published_link(const Workspace& workspace) { return workspace.root() / ".interlock/published"; }

// Where the functions and rules that count are: on a team's server the published ones, and otherwise the
// workspace's own.
inline Path files_in_force(const Workspace& workspace) {
  return exists(membership_file(workspace)) ? published_link(workspace) : workspace.root();
}

}  // namespace interlock::workspace
