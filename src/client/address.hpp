#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "http/url.hpp"
#include "workspace/workspace.hpp"

namespace interlock::client {

// What a user said about the server to use. Each that is empty is taken from INTERLOCK_SERVER,
// INTERLOCK_TOKEN or INTERLOCK_CA, and then from interlock.yaml's `server` or `ca`.
struct Choice {
  std::string server;  // URLs between commas, or "local" for the workspace's own.
  std::string token;
  Path authority;
};

// Where a server is, and how to be let in.
struct Address {
  // Looks for the workspace at `folder` or above it. A team server can do without one.
  static Address find(const Path& folder, Choice choice = {});

  bool is_remote() const { return !servers.empty(); }

  // Makes a child process find the same.
  void pass_on(Environment& environment) const;

  std::optional<workspace::Workspace> workspace;
  std::vector<http::Origin> servers;  // A team's, of which one leads. None: the workspace's own.
  std::string token;
  Path authority;         // Vouches for the servers' certificates. Empty: the system's authorities do.
  bool may_start = true;  // False where interlock.yaml names a team server.
};

}  // namespace interlock::client
