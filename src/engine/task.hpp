#pragma once

#include <deque>
#include <optional>

#include "base/async.hpp"
#include "base/error.hpp"
#include "engine/log.hpp"
#include "engine/requests.hpp"
#include "lock/table.hpp"
#include "network/draft.hpp"

namespace interlock::engine {

enum class State { waiting, running, held, committed, aborted, rolled_back, released };

std::string_view name_of(State state);

// A region that a task has opened.
struct Area {
  Selector selector;
  region::Region region;  // As the user wrote it.
  region::Region locked;  // What is claimed: `region`, or if `narrowed` the list that was selected from it.
  bool narrowed = false;  // By a filter or a rollout.
  std::optional<Mode> held;
  Names committed_selection;  // What the filter selected from the committed state, to be checked again.
};

// A task's place in a rollout, which goes through its devices in the order of their names.
struct Batch {
  Names devices;  // Empty until the rollout's region is known.
  std::size_t remaining = 0;
  TextSet done;    // What earlier batches have dealt with.
  TextSet others;  // The rollout's devices in other batches.
};

// What the global rules must allow for, of a task's unfinished work.
struct Exposure {
  explicit Exposure(const network::Inventory& inventory) : shown(inventory) {}

  struct Alternative {
    network::Subject subject;
    std::string key;
    std::optional<network::Record> state;
  };

  network::Draft shown;  // The state that it has brought about, or is moving to.
  std::vector<Alternative> uncertain;
};

struct Progress {
  std::string op;
  std::size_t done = 0;
  std::size_t total = 0;
};

// A task that is waiting, running or held. Whoever changes it holds its turn, except to make it fail.
struct Task {
  Task(TaskId id, Loop& loop, const network::Inventory& inventory)
      : id(id), log(id), draft(inventory), turns(loop) {}

  bool live() const { return state == State::waiting || state == State::running; }

  // Whether a claim of at least this mode covers the name.
  bool covers(std::string_view device, Mode mode) const;

  // Keeps the first cause.
  void doom(const Error& cause) {
    if (!failure) failure = cause;
  }

  TaskId id;
  Options options;
  Caller caller;
  State state = State::running;
  Time since;  // Its age for the scheduler.
  Time created;
  std::optional<Time> first_lock;
  std::optional<Error> failure;  // Why it cannot commit.
  std::string setback;           // Why its last rollback stopped.
  Names overridden;              // The breaches of rules that it was allowed.
  Batch batch;
  Names tolerated;  // Devices that failed within the budget, in byte order. Later steps leave them out.

  Log log;
  network::Draft draft;  // Holds all its work on devices that are not settled, whether undone or not.
  TextMap<TaskId> lent;  // Devices that an emergency task has taken over for now.

  // What follows does not outlive the server.
  Turnstile turns;
  std::deque<Area> areas;
  std::vector<lock::Claim> owed;                           // Joins its first request.
  std::function<void(std::optional<lock::Verdict>)> wake;  // Set while it waits for a lock.
  bool pinned = false;                                     // It has begun to write to devices.
  bool interrupted = false;                                // Work stops after the calls that are running.
  bool abandoned = false;                                  // It will be ended as soon as its turn comes.
  bool committing = false;                                 // It is too late to cancel.
  bool overrides = false;  // Whoever it now acts for has overridden the rules.
  std::optional<Exposure> exposure;
  std::string rule_in_the_way;  // Set while it waits on a rule.
  std::optional<Progress> progress;
  Json effects = Json::array();  // Kept for a dry run, and to compare with Options::expect.
  TextMap<std::string> predicted;
  Time last_seen;
  Loop::Timer timer;  // Its lease, or another try at storing its state.
};

}  // namespace interlock::engine
