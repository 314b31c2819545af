#pragma once

#include <list>
#include <map>
#include <memory>

#include "device/driver.hpp"
#include "engine/task.hpp"
#include "network/rulebook.hpp"

namespace interlock::engine {

// Told of each task that now needs a person, with its summary.
using HeldHook = std::function<void(TaskId, const std::string& summary, const device::Access&)>;

// The state that the parts of the engine share.
struct Core {
  Core(Loop& loop, store::Store& store, device::Drivers& drivers, HeldHook on_held)
      : loop(loop), store(store), drivers(drivers), on_held(std::move(on_held)), locks(inventory.names()) {}
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  ~Core() { store.drain(); }

  // Null once the task has ended and that is stored.
  std::shared_ptr<Task> find(TaskId id) const;

  // Adds the unwritten journal rows of `writers` to the batch, and waits until all of it is durable.
  // Throws an `unavailable` error if the store refuses; the rows then stay unwritten.
  Async<> write(store::Batch& batch, const std::vector<Task*>& writers);
  Async<> flush(Task& task);

  // Call after each change that the task's summary shows.
  void announce(const Task& task) const {
    for (const Listener& listener : listeners) listener(task.id, name_of(task.state));
  }

  // Call after each change to `locks`: wakes the tasks whose requests were settled.
  void deliver_verdicts();

  Loop& loop;
  store::Store& store;
  device::Drivers& drivers;
  HeldHook on_held;
  network::Inventory inventory;
  lock::Table locks;
  std::map<TaskId, std::shared_ptr<Task>> tasks;
  std::list<const network::Draft*> landing;  // Commits that are on their way to the disk.
  std::vector<Observer> observers;
  std::vector<Guard> guards;
  std::vector<Listener> listeners;
  std::shared_ptr<network::Rulebook> rules;  // Null if there are none.
  TextMap<network::Record> doubted;  // What released devices may be like, if a write in doubt took effect.

  Loop::Timer lock_timer;
  std::optional<Time> lock_timer_due;
  Scope scope;  // Last, so that coroutines go before what they use.
};

}  // namespace interlock::engine
