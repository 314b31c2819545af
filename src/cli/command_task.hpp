#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/command.hpp"
#include "client/own_task.hpp"

namespace interlock::cli {

// How a command that is one task runs it.
struct CommandTask {
  // --dry-run and --lock-timeout.
  void add_options(Command& command);

  // Runs `work` as a task with these fields of POST /tasks, and again if it gives way in a deadlock. Says
  // meanwhile whom it waits for. Gives the task's report and, if that went through, the members that `work`
  // returned.
  Json run(client::Client& client, Json fields, const std::function<Json(client::OwnTask&)>& work) const;

  bool dry_run = false;
  std::optional<double> lock_timeout;
};

}  // namespace interlock::cli
