#pragma once

#include "cli/console.hpp"
#include "client/client.hpp"

// What the commands share that work on this machine's workspace, whichever server other commands use.

namespace interlock::cli {

// Throws an `input` error if the user named a server.
workspace::Workspace local_workspace(const Console& console, std::string_view command);

// Returns once it has gone, with its last status.
Json stop_and_wait(client::Client& client);

// A server that some command started makes way, unless it has work.
void dismiss_idle_server(const workspace::Workspace& workspace);

// Takes the lock that keeps servers away. Throws a `refused` error if one is running that will not make way.
Descriptor lock_workspace(const workspace::Workspace& workspace);

}  // namespace interlock::cli
