#include "server/retention.hpp"

#include "cluster/home.hpp"
#include "cluster/leadership.hpp"
#include "server/log.hpp"
#include "server/services.hpp"
#include "upkeep/prune.hpp"

namespace interlock::server {

Retention::Retention(Services& services)
    : services_(services), timer_(services.loop.after(std::chrono::seconds(1), [this] { begin_round(); })) {}

void Retention::begin_round() {
  timer_ = services_.loop.after(std::chrono::hours(1), [this] { begin_round(); });
  try {
    const Json settings = services_.settings();
    if (!settings.contains("history_days") || pruning_.exchange(true)) return;
    const Time moment = services_.loop.now() - upkeep::in_days(settings["history_days"]);
    thread_ = std::jthread([this, moment](const std::stop_token& stop) {
      prune(stop, moment);
      pruning_ = false;
    });
  } catch (const Error& error) {
    log_warning("history was not pruned", {{"reason", error.what()}});
  }
}

void Retention::prune(const std::stop_token& stop, Time moment) const {
  try {
    const auto sql = services_.team != nullptr ? services_.team->connect()
                                               : cluster::connect_to_store(services_.workspace);
    const std::vector<std::int64_t> tasks = upkeep::spent_tasks(*sql, moment);
    upkeep::prune(*sql, tasks, stop);
    if (!tasks.empty() && !stop.stop_requested()) log_info("history pruned", {{"tasks", tasks.size()}});
  } catch (const std::exception& error) {
    log_warning("history was not pruned", {{"reason", error.what()}});
  }
}

}  // namespace interlock::server
