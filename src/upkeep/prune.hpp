#pragma once

#include <stop_token>

#include "base/time.hpp"
#include "store/sql.hpp"

namespace interlock::upkeep {

inline Duration in_days(double days) { return std::chrono::round<Duration>(std::chrono::days(1) * days); }

// The tasks, oldest first, that ended before `moment` and that nothing needs. Needed are the newest task,
// whose id must not be given out again, and each that a task which stays follows, retries or has taken over.
std::vector<std::int64_t> spent_tasks(store::Sql& sql, Time moment);

// Removes those tasks, their journals and their places in devices' histories. It works in short transactions,
// so a server may be running, and it may stop between any two.
void prune(store::Sql& sql, const std::vector<std::int64_t>& tasks, const std::stop_token& stop = {});

}  // namespace interlock::upkeep
