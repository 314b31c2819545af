#pragma once

#include <string>
#include <vector>

#include "cli/console.hpp"
#include "client/client.hpp"

namespace interlock::cli {

// An operator's script, or any executable, with its arguments.
struct Script {
  std::vector<std::string> command;
  bool silent = false;                              // Discard what it prints, and give it no input.
  std::function<void(std::int64_t task)> on_begin;  // Called before each start of the script.
};

// Runs the script as one task, begun with `fields`, and returns the task's report with its outcomes. A task
// that can be retried is run again. Ctrl-C aborts it; so does the death of this process, or of the script.
Json run_script(const Console& console, client::Client& client, const Script& script, Json fields);

}  // namespace interlock::cli
