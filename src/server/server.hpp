#pragma once

#include "http/server.hpp"
#include "workspace/workspace.hpp"

namespace interlock::server {

enum class Lifetime {
  // Until it is told to stop. Throws a `refused` error if the workspace has a server.
  foreground,
  // Detaches, and leaves when idle. Standard error is closed once it is ready, or finds that another server
  // has the workspace, and carries the reason if it cannot start.
  on_demand,
};

struct Options {
  Lifetime lifetime = Lifetime::foreground;
  std::optional<http::HostPort> listen;
  std::optional<http::Certificate> certificate;  // Read again on SIGHUP.
  double rate_limit = 5000;                      // Requests a second, for each token.
};

// Serves the workspace on its Unix socket, and on TCP if told to.
void serve(const workspace::Workspace& workspace, const Options& options);

}  // namespace interlock::server
