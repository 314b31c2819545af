#pragma once

#include "base/files.hpp"

// Where a workspace keeps what its team has published. Each takes the workspace's folder.
namespace interlock {

// The file whose presence makes the workspace a member of a team.
inline Path membership_file(const Path& workspace) { return workspace / ".interlock/team.json"; }

// In a member, a link to the folder of the version in force.
inline Path published_link(const Path& workspace) { return workspace / ".interlock/published"; }

// Where the functions, rules and modules that count are: on a team's server the published ones, and otherwise
// the workspace's own.
inline Path files_in_force(const Path& workspace) {
  return exists(membership_file(workspace)) ? published_link(workspace) : workspace;
}

}  // namespace interlock
