#include "lock/table.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "lock/passing.hpp"
#include "lock/report.hpp"
#include "lock/scheduler.hpp"
#include "lock/scope_graph.hpp"
#include "lock/wait_graph.hpp"

namespace interlock::lock {
namespace {

// A pattern does not cover a name that is no device, since other tasks' patterns may match it too.
bool is_covered(const Want& want, const Task& task) {
  return std::ranges::any_of(want.scope->neighbours, [&](Scope* other) {
    const auto hold = task.holds.find(other);
    if (hold == task.holds.end() || hold->second.mode < want.mode) return false;
    return other == want.scope ||
           ((other->region.is_list() || want.scope->absent.empty()) && other->includes(*want.scope));
  });
}

}  // namespace

struct Table::Body {
  Body(const region::NameIndex& devices, Policy policy) : policy(policy), graph(devices) {}

  Policy policy;
  ScopeGraph graph;
  Tasks tasks;
  Durations durations;
  Scheduler scheduler{tasks, durations};
  std::vector<Verdict> verdicts;
  Time clock;  // When it was last settled.

  Task* find(TaskId id) {
    const auto found = tasks.find(id);
    return found == tasks.end() ? nullptr : &found->second;
  }

  Task& find_or_add(TaskId id) {
    Task& task = tasks[id];
    task.id = id;
    return task;
  }

  // Acquires the scopes of the claims that would add to what the task holds.
  std::vector<Want> wants_for(const Task& task, const std::vector<Claim>& claims) {
    std::map<Scope*, Mode, BySerial> strongest;
    for (const Claim& claim : claims) {
      const Want want = {&graph.acquire(claim.region), claim.mode};
      if (!task.holds.empty() && is_covered(want, task)) {
        graph.release(*want.scope);
      } else if (const auto [entry, added] = strongest.emplace(want.scope, want.mode); !added) {
        entry->second = std::max(entry->second, want.mode);
        graph.release(*want.scope);
      }
    }
    std::vector<Want> wants;
    wants.reserve(strongest.size());
    for (const auto& [scope, mode] : strongest) wants.push_back({scope, mode});
    return wants;
  }

  // Takes over one acquisition of the scope. An upgraded lock keeps its place and its age.
  void add_hold(Task& task, Scope& scope, Hold hold) {
    if (const auto former = task.holds.find(&scope); former != task.holds.end()) {
      hold = {std::max(hold.mode, former->second.mode), former->second.serial, former->second.since};
      drop_hold(task, scope);
    }
    task.holds.emplace(&scope, hold);
    scope.holders[hold.mode][hold.serial] = {&task, hold.since};
  }

  void drop_hold(Task& task, Scope& scope) {
    const Hold hold = task.holds.extract(&scope).mapped();
    scope.holders[hold.mode].erase(hold.serial);
    graph.release(scope);
  }

  void drop_request(Task& task) {
    if (!task.request) return;
    for (const Want& want : scheduler.dequeue(task).wants) graph.release(*want.scope);
    scheduler.wake_behind(task);
  }

  void refuse(Task& task, Verdict::Kind kind, std::vector<TaskId> others) {
    verdicts.push_back({task.id, kind, std::move(others)});
    drop_request(task);
  }

  // Grants all that can be granted. A grant frees nobody, so one pass is enough.
  void settle(Time now) {
    clock = now;
    for (Task* task : scheduler.candidates(policy)) {
      if (!scheduler.may_start(*task, now)) continue;
      const Request request = scheduler.dequeue(*task);
      for (const Want& want : request.wants) add_hold(*task, *want.scope, {want.mode, request.serial, now});
      task->started = task->started.value_or(now);
      verdicts.push_back({task->id, Verdict::Kind::granted});
    }
  }

  std::vector<TaskId> blockers(const Task& task) const {
    std::vector<TaskId> ids;
    any_rival(task, &Scope::holders, [&](Serial, const Roster::Entry& entry) {
      ids.push_back(entry.task->id);
      return false;
    });
    if (ids.empty()) {
      any_rival(task, &Scope::guards, [&](Serial, const Roster::Entry& entry) {
        if (ban_by(*entry.task, task, durations, clock)) ids.push_back(entry.task->id);
        return false;
      });
    }
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
  }

  // A cycle of locks costs a victim. Any other cycle only costs a ban.
  void break_cycles(Task& task, Time now) {
    for (; task.request; settle(now)) {
      std::vector<Task*> cycle = find_cycle(task, Edges::locks_and_bans);
      if (cycle.empty()) return;
      if (const std::vector<Task*> deadlock = find_cycle(task, Edges::locks); !deadlock.empty()) {
        choose_victim(deadlock);
        continue;
      }
      cycle.push_back(&task);
      Task& banned = **std::ranges::adjacent_find(cycle, [](Task* a, Task* b) { return is_behind(*a, *b); });
      banned.request->may_pass = true;
      scheduler.wake(banned);
    }
  }

  void choose_victim(const std::vector<Task*>& cycle) {
    Task* victim = std::ranges::max(cycle, {}, [](const Task* task) {
      return std::tuple(!task->pinned, task->applicant.since, task->id);
    });
    std::vector<TaskId> others;
    for (const Task* task : cycle) {
      if (task != victim) others.push_back(task->id);
    }
    refuse(*victim, Verdict::Kind::deadlocked, std::move(others));
  }
};

Table::Table(const region::NameIndex& devices, Policy policy)
    : body_(std::make_unique<Body>(devices, policy)) {}

Table::~Table() = default;

void Table::set_policy(Policy policy) { body_->policy = policy; }

void Table::enter(TaskId id, Applicant applicant) { body_->find_or_add(id).applicant = std::move(applicant); }

void Table::request(TaskId id, std::vector<Claim> claims, Time now, std::optional<Time> deadline) {
  Body& body = *body_;
  Task& task = body.find_or_add(id);
  body.drop_request(task);
  task.request = {.serial = body.scheduler.next_serial(),
                  .wants = body.wants_for(task, std::exchange(claims, {})),
                  .made = now,
                  .deadline = deadline,
                  .may_pass = task.applicant.takes_over.has_value()};
  body.scheduler.enqueue(task, now);
  body.settle(now);
  if (task.request && deadline && *deadline <= now) tick(now);
  // Nobody waits yet for a new request that holds nothing, so it closes no cycle and strands no one.
  if (!task.request || task.holds.empty()) return;
  body.break_cycles(task, now);
  if (task.request && is_stuck(task)) {
    body.scheduler.wake_all();
    body.settle(now);
  }
}

void Table::withdraw(TaskId id, Time now) {
  if (Task* task = body_->find(id)) body_->drop_request(*task);
  body_->settle(now);
}

void Table::grant(TaskId id, std::vector<Claim> claims, Time now) {
  Task& task = body_->find_or_add(id);
  const Serial serial = body_->scheduler.next_serial();
  for (const Want& want : body_->wants_for(task, std::exchange(claims, {}))) {
    body_->add_hold(task, *want.scope, {want.mode, serial, now});
  }
  if (task.request) body_->scheduler.wake(task);  // It may now outrank those ahead of it.
  body_->settle(now);
  body_->break_cycles(task, now);
}

void Table::restore(TaskId id, std::vector<Claim> claims, Time now) {
  grant(id, std::move(claims), now);
  hold(id, now);
}

void Table::pin(TaskId id) {
  if (Task* task = body_->find(id)) task->pinned = true;
}

void Table::hold(TaskId id, Time now) {
  if (Task* task = body_->find(id)) task->pinned = task->held = true;
  body_->scheduler.wake_all();
  body_->settle(now);
}

void Table::surrender(TaskId id, const std::vector<std::string>& devices, Time now) {
  Task* task = body_->find(id);
  if (task == nullptr) return;
  for (const auto& [scope, hold] :
       std::vector<std::pair<Scope*, Hold>>(task->holds.begin(), task->holds.end())) {
    const auto inside = [scope = scope](const std::string& name) { return scope->contains(name); };
    if (std::ranges::none_of(devices, inside)) continue;
    body_->add_hold(*task, body_->graph.acquire_without(*scope, devices), hold);
    body_->drop_hold(*task, *scope);
  }
  body_->scheduler.wake_behind(*task);
  body_->settle(now);
}

void Table::leave(TaskId id, Time now, bool completed) {
  Body& body = *body_;
  Task* task = body.find(id);
  if (task == nullptr) return;
  if (completed && task->started && !task->held) learn(task->applicant.name, now - *task->started);
  body.drop_request(*task);
  while (!task->holds.empty()) body.drop_hold(*task, *task->holds.rbegin()->first);
  body.scheduler.wake_behind(*task);
  body.tasks.erase(id);
  body.settle(now);
}

void Table::learn(const std::string& name, Duration duration) { body_->durations.learn(name, duration); }

void Table::devices_changed(Time now) {
  Body& body = *body_;
  if (!body.graph.refresh()) return;
  body.scheduler.wake_all();
  body.settle(now);
  std::set<TaskId> growing;
  for (const auto& [id, task] : body.tasks) {
    if (task.request && !task.holds.empty()) growing.insert(id);
  }
  for (const TaskId id : growing) body.break_cycles(body.tasks.at(id), now);
}

std::optional<Time> Table::next_tick() const { return body_->scheduler.next_alarm(); }

void Table::tick(Time now) {
  while (Task* task = body_->scheduler.take_alarm(now)) {
    body_->settle(now);
    if (task->request && task->request->deadline && *task->request->deadline <= now) {
      body_->refuse(*task, Verdict::Kind::timed_out, body_->blockers(*task));
    }
  }
  body_->settle(now);
}

std::vector<Verdict> Table::take_verdicts() { return std::exchange(body_->verdicts, {}); }

std::vector<TaskId> Table::blockers(TaskId id) const {
  const Task* task = body_->find(id);
  return task != nullptr && task->request ? body_->blockers(*task) : std::vector<TaskId>();
}

std::size_t Table::region_count() const { return body_->graph.scopes().size(); }

void Table::visit_holders(const HolderVisitor& visit) const {
  for (const auto& [made, scope] : body_->graph.scopes()) {
    for (const Mode mode : {Mode::exclusive, Mode::shared}) {
      for (const auto& [asked, holder] : scope.holders[mode]) visit(holder.task->id, mode, scope.devices);
    }
  }
}

Json Table::report() const { return describe(body_->graph.scopes(), *this); }

}  // namespace interlock::lock
