#include "lock/wait_graph.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace interlock::lock {

Task* blocking_holder(const Task& waiter) {
  Task* holder = nullptr;
  any_rival(waiter, &Scope::holders,
            [&](Serial, const Roster::Entry& entry) { return holder = entry.task, true; });
  return holder;
}

bool plainly_blocks(const Task& holder, const Task& waiter) {
  constexpr std::size_t kFewLocks = 8;
  if (&holder == &waiter || holder.id == waiter.applicant.takes_over || holder.holds.size() > kFewLocks)
    return false;
  for (const auto& [scope, hold] : holder.holds) {
    for (const Want& want : waiter.request->wants) {
      const bool exclusive = std::max(hold.mode, want.mode) == Mode::exclusive;
      if (exclusive && scope->neighbours.contains(*want.scope)) return true;
    }
  }
  return false;
}

Task* last_ahead(const Task& waiter) {
  Task* last = nullptr;
  Serial latest = 0;
  const auto consider = [&](const Roster::Entries& entries) {
    auto entry = std::make_reverse_iterator(entries.lower_bound(waiter.request->serial));
    if (entry != entries.rend() && entry->second.task == &waiter) ++entry;
    if (entry != entries.rend() && entry->first > latest) {
      latest = entry->first;
      last = entry->second.task;
    }
    return false;
  };
  for (const Want& want : waiter.request->wants) {
    for (const auto roster : {&Scope::holders, &Scope::waiters})
      any_conflicting(*want.scope, want.mode, roster, consider);
  }
  return last;
}

bool is_behind(const Task& waiter, const Task& guard) {
  const std::optional<Serial>& closed_after = guard.request->closed_after;
  return closed_after && waiter.request->serial > *closed_after && !waiter.request->may_pass &&
         waiter.applicant.since >= guard.applicant.since;
}

std::vector<Task*> all_blocking(std::span<Task* const> waiters) {
  std::vector<Task*> found;
  std::unordered_set<const Task*> seen;
  const auto add_holders = [&](const Task* task) {
    if (!task->request) return;
    any_rival(*task, &Scope::holders, [&](Serial, const Roster::Entry& entry) {
      if (seen.insert(entry.task).second) found.push_back(entry.task);
      return false;
    });
  };
  std::ranges::for_each(waiters, add_holders);
  for (std::size_t next = 0; next < found.size();) add_holders(found[next++]);
  return found;
}

std::int64_t count_dependents(const Task& task) {
  if (task.holds.empty()) return 1;
  std::vector<const Task*> pending = {&task};
  std::unordered_set<const void*> seen = {&task};
  std::int64_t count = 0;
  const auto add_waiters = [&](const Roster::Entries& entries) {
    if (!seen.insert(&entries).second) return false;
    for (const auto& [serial, entry] : entries) {
      if (seen.insert(entry.task).second) pending.push_back(entry.task);
    }
    return false;
  };
  for (; !pending.empty(); ++count) {
    const Task* next = pending.back();
    pending.pop_back();
    for (const auto& [scope, hold] : next->holds)
      any_conflicting(*scope, hold.mode, &Scope::waiters, add_waiters);
  }
  return count;
}

std::vector<Task*> find_cycle(Task& waiter, Edges edges) {
  std::vector<Task*> queue = {&waiter};
  std::unordered_map<const Task*, Task*> reached_from;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    Task* const task = queue[next];
    const auto reach = [&](Serial, const Roster::Entry& entry) {
      if (entry.task == &waiter) return true;
      if (entry.task->request && reached_from.emplace(entry.task, task).second) queue.push_back(entry.task);
      return false;
    };
    const auto reach_guard = [&](Serial serial, const Roster::Entry& entry) {
      return is_behind(*task, *entry.task) && reach(serial, entry);
    };
    if (any_rival(*task, &Scope::holders, reach) ||
        (edges == Edges::locks_and_bans && any_rival(*task, &Scope::guards, reach_guard))) {
      std::vector<Task*> cycle = {task};
      while (cycle.back() != &waiter) cycle.push_back(reached_from.at(cycle.back()));
      std::ranges::reverse(cycle);
      return cycle;
    }
  }
  return {};
}

}  // namespace interlock::lock
