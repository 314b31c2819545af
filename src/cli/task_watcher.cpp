#include "cli/task_watcher.hpp"

#include <nlohmann/json.hpp>

#include "base/clock.hpp"
#include "cli/console.hpp"
#include "cli/task_text.hpp"
#include "client/client.hpp"

namespace interlock::cli {

TaskWatcher::TaskWatcher(const client::Address& address, std::int64_t task)
    : thread_([this, address, task](const std::stop_token& stop) { watch(stop, address, task); }) {}

void TaskWatcher::watch(const std::stop_token& stop, const client::Address& address, std::int64_t task) {
  constexpr std::chrono::milliseconds kInterval{200};
  constexpr int kLooksPerProgressLine = 5;
  std::optional<client::Client> client;
  std::string said;
  try {
    for (int look = 1; sleep_unless(stop, kInterval); ++look) {
      if (!client) client = client::Client::connect_if_running(address);
      if (!client) break;
      const Json report = client->get(client::task_path(task));
      const bool waiting = report.at("state") == "waiting";
      saw_end_ = !waiting && report["state"] != "running";
      const std::string activity = describe_activity(report);
      if (activity.empty() || activity == said || (!waiting && look % kLooksPerProgressLine != 0)) continue;
      say("task " + std::to_string(task) + " " + activity);
      said = activity;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the command's own call reports a lost server.
  }
  saw_end_ = true;
}

}  // namespace interlock::cli
