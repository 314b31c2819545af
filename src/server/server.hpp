#pragma once

#include "workspace/workspace.hpp"

namespace interlock::server {

enum class Lifetime {
  // Until it is told to stop. Throws a `refused` error if the workspace has a server.
  foreground,
  // Detaches, and leaves when idle. Standard error is closed once it is ready, or finds that another server
  // has the workspace, and carries the reason if it cannot start.
  on_demand,
};

// Serves the workspace on its Unix socket.
void serve(const workspace::Workspace& workspace, Lifetime lifetime);

}  // namespace interlock::server
