#pragma once

#include "http/server.hpp"
#include "store/address.hpp"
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
  std::optional<store::Address> store;           // A team to join, or the new address of its database.
  double rate_limit = 5000;                      // Requests a second, for each token.
};

// Serves the workspace on its Unix socket, and on TCP if told to. In a team it leads or stands by.
void serve(const workspace::Workspace& workspace, const Options& options);

}  // namespace interlock::server
