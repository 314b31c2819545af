#pragma once

#include <functional>
#include <memory>
#include <string>

#include "device/driver.hpp"
#include "engine/transaction.hpp"
#include "lock/table.hpp"
#include "network/rulebook.hpp"
#include "store/store.hpp"

namespace interlock::engine {

// A lock that a task has.
struct Holding {
  TaskId task;
  Mode mode;
  bool held;  // The task waits for a person.
  std::span<const region::NameId> devices;
};

// Sees what a device answered to a function that only reads.
using ReplyHook = std::function<void(const std::string& device, const device::Reply&)>;

// Runs every change to one network: it locks, journals, acts, and then commits or holds a way back.
//
// It lives on the loop's thread and never blocks it for long. Nothing in it reads a clock or touches a disk
// or a device but through the three interfaces that it is given, which must outlive it. Destroying it is a
// crash, from which the next engine on the same store recovers.
//
// Tasks are reported as JSON text; docs/api.md gives the fields. A task id that names nothing is a
// `not_found` error.
class Engine {
 public:
  using HeldHook = std::function<void(TaskId, const std::string& summary, const device::Access&)>;

  // Recovers what the store holds. `access` is for the device calls that recovery makes.
  Engine(Loop& loop, store::Store& store, device::Drivers& drivers,
         const std::shared_ptr<const device::Access>& access, HeldHook on_held);
  ~Engine();

  // Runs a coroutine that uses the engine, and that is destroyed with it. It must not throw.
  void spawn(Async<> work);

  // Whether no task is waiting or running and no coroutine is unfinished.
  bool idle() const;

  Async<TaskId> begin(Options options, Caller caller);

  // Waits for the task's earlier requests. Throws why the task ended, if it has.
  Async<Transaction> enter(TaskId id);

  // These end a running task and report it, and just report one that has ended. Its state tells how it went.
  // abort() lets the device calls that are running finish, and starts no more.
  Async<std::string> commit(TaskId id, Detail detail);
  Async<std::string> abort(TaskId id, Error cause, Detail detail);

  // Starts a running task's lease anew, without waiting for its turn.
  void renew(TaskId id);

  // Aborts a running task, or stops the rollback of a held one. Any other task is an `input` error.
  Async<std::string> cancel(TaskId id, Error cause);

  // As abort(), without waiting, for one task or for all.
  void abandon(TaskId id, const Error& cause);
  void abandon_all(const Error& cause);

  // For a held task; any other is an `input` error. A rollback that stops is reported as the task's setback.
  Async<std::string> roll_back(TaskId id, Remedy remedy, Caller caller);
  Async<std::string> release(TaskId id, Remedy remedy, Caller caller);

  // Runs a function that only reads, outside any task and with no lock: {"devices": [{"name", "outcome",
  // ...}]}.
  Async<std::string> read_devices(Selector selector, Invocation invocation, Caller caller,
                                  ReplyHook seen = nullptr);

  std::string report(TaskId id, Detail detail) const;

  // {"tasks"}, and "next" if the page was full: the `before` of the page that precedes it. `shown` may leave
  // out tasks, by their summaries.
  std::string report_tasks(const store::Page& page, bool open_only,
                           const std::function<bool(const std::string&)>& shown = nullptr) const;

  std::string report_history(std::string_view device) const;
  Json report_locks() const;
  void visit_locks(const std::function<void(const Holding&)>& visit) const;

  // A page of a task's steps, each with counts and just a few of its devices: see engine/audit.hpp.
  Async<std::string> report_steps(TaskId id, std::size_t first, std::string containing) const;

  // Who began a task that is waiting, running or held. Null for any other.
  const Caller* caller_of(TaskId id) const;

  // How many tasks are in each of those states.
  std::map<std::string_view, std::size_t> count_open() const;

  // The last committed state.
  const network::Inventory& inventory() const;

  void set_policy(lock::Policy policy);

  // The rules from now on, for running tasks too. Null for none.
  void set_rules(std::shared_ptr<network::Rulebook> rules);

  void add_observer(Observer observer);
  void add_guard(Guard guard);
  void add_listener(Listener listener);

 private:
  // Throws if the task is not in memory, and so has ended.
  std::shared_ptr<Task> open_task(TaskId id, std::string_view wanted) const;

  std::unique_ptr<Core> core_;
  TaskId last_id_;
  std::string stored_library_;
};

}  // namespace interlock::engine
