#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/time.hpp"
#include "lock/claim.hpp"
#include "region/name_index.hpp"

namespace interlock::lock {

// Which of the waiters that could start goes first: the oldest, or the one with the largest dependency set
// and, among equals, the shortest usual duration.
enum class Policy { fifo, ldsf };

inline constexpr Policy kDefaultPolicy = Policy::ldsf;

struct Applicant {
  std::string name;  // Runs with one name are expected to take about as long as each other.
  Time since;        // Its age. A task that is run again keeps that of its first run.
  bool urgent = false;
  std::optional<TaskId> takes_over;  // A held task whose locks do not stand in its way.
};

// The answer to a request.
struct Verdict {
  enum class Kind { granted, timed_out, deadlocked };

  TaskId task = 0;
  Kind kind = Kind::granted;
  std::vector<TaskId> others;  // Those that it waited for, or the rest of the cycle.
};

// Strict two-phase locks on regions. A state machine: it does no I/O and is told the time.
// Any call that changes it may settle requests; collect them with take_verdicts().
class Table {
 public:
  // `devices` must outlive the table.
  explicit Table(const region::NameIndex& devices, Policy policy = kDefaultPolicy);
  ~Table();

  void set_policy(Policy policy);

  void enter(TaskId id, Applicant applicant);

  // Asks for all the claims together, or none. A task has one request at a time. What the task holds already
  // never stands in its way, and claims that its locks cover are granted at once. A request that times out or
  // is chosen to break a deadlock is withdrawn, and the task keeps what it holds.
  void request(TaskId id, std::vector<Claim> claims, Time now, std::optional<Time> deadline);

  // Drops the task's request, if any, with no verdict.
  void withdraw(TaskId id, Time now);

  // Grants without asking and with no verdict, even while the task has a request.
  void grant(TaskId id, std::vector<Claim> claims, Time now);

  // grant() and hold(), to put back the locks of a held task after a restart.
  void restore(TaskId id, std::vector<Claim> claims, Time now);

  // Notes that the task has touched a device. It then breaks a deadlock only if all in the cycle have.
  void pin(TaskId id);

  // Notes that the task waits for a person, perhaps for days. Those stuck behind it then keep nobody else
  // back.
  void hold(TaskId id, Time now);

  // Takes devices out of all the locks that the task holds.
  void surrender(TaskId id, const std::vector<std::string>& devices, Time now);

  // Releases everything. `completed` says that the run went to its end, so its duration is worth learning.
  void leave(TaskId id, Time now, bool completed);

  // Teaches the table how long an earlier run held its locks.
  void learn(const std::string& name, Duration duration);

  // Call after devices were added to or erased from the index, before any other call.
  void devices_changed(Time now);

  // When to call tick(), if ever.
  std::optional<Time> next_tick() const;
  void tick(Time now);

  std::vector<Verdict> take_verdicts();

  // Whom the task's request waits for: the holders in its way or, if none, the waiters that it may not pass.
  std::vector<TaskId> blockers(TaskId id) const;

  // Calls `visit` for each claim that is granted, with the devices that it covers now.
  using HolderVisitor = std::function<void(TaskId, Mode, std::span<const region::NameId>)>;
  void visit_holders(const HolderVisitor& visit) const;

  // How many distinct regions are held or waited for.
  std::size_t region_count() const;

  // {"holders": [{"task", "region", "mode"}], "waiters": [{"task", "region", "mode", "waits_for": []}],
  //  "tree": [{"region", "holders": [{"task", "mode"}], "waiters": [{"task", "mode"}], "overlaps": [],
  //            "children": []}]}
  // A parent strictly contains its children. Regions that overlap in part are not split: each names the other
  // in "overlaps".
  Json report() const;

 private:
  struct Body;
  std::unique_ptr<Body> body_;
};

}  // namespace interlock::lock
