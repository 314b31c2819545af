#include "cli/command_task.hpp"

#include "cli/task_watcher.hpp"

namespace interlock::cli {

void CommandTask::add_options(Command& command) {
  command.option("--dry-run", &dry_run, "Show what would change, and change nothing")
      .option("--lock-timeout SECONDS", &lock_timeout, "Seconds to wait for a lock (default: 900)");
}

Json CommandTask::run(client::Client& client, Json fields,
                      const std::function<Json(client::OwnTask&)>& work) const {
  constexpr int kMostTries = 100;
  fields.emplace("dry_run", dry_run);
  if (lock_timeout) fields["lock_timeout"] = *lock_timeout;
  for (int tries = 1;; ++tries) {
    client::OwnTask task(client, fields);
    const TaskWatcher watcher(client.address(), task.id());
    Json result;
    Json report = task.run([&] { result = work(task); });
    const std::optional<Error> failure = client::failure_of(report);
    if (!failure) report.update(result);
    if (!failure || failure->kind() != Error::Kind::retry || tries == kMostTries) return report;
    fields["retry_of"] = task.id();
  }
}

}  // namespace interlock::cli
