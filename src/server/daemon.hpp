#pragma once

// What servers and workers do as they start.

namespace interlock::server {

// Each waiting task has a connection, and so has each device that is being reached.
void allow_many_connections();

// Lets the process start again if it loses its lease, with the descriptor `kept` still open, and logs it.
void prepare_to_restart(int kept);

}  // namespace interlock::server
