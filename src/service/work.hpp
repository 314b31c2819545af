#pragma once

#include <set>

#include "service/instance.hpp"
#include "service/pools.hpp"
#include "service/python.hpp"
#include "service/state.hpp"

namespace interlock::service {

// What is asked of one instance besides running its logic again.
struct Order {
  bool deploy = false;  // Also if it was un-deployed. Its failed post-actions are tried again.
  bool undeploy = false;
  bool deep = false;  // The instances that it writes are deployed again too.
  bool reconcile = false;
  bool discard = false;
  bool resurrect = false;
  bool force_back_track = false;
  std::string component;  // With force_back_track: which, or else all,
  std::string state;      // and the state to stop at, or else none.
};

// The outside world of a Work.
struct Surroundings {
  Time now;
  const device::Access& access;
  PythonHosts& python;
  std::function<std::string(std::string_view secret)> conceal;
};

// One transaction on a private State: some requests, and then finish(), which runs the services that they
// concern. Each call may throw an Error, after which the state is of no use. It may block on Python, but
// touches neither devices nor the store, so a dry run and a commit compute the same thing.
class Work {
 public:
  Work(const State& start, Surroundings surroundings)
      : state(start), outside(std::move(surroundings)), pools(start.catalog->allocations()), start_(start) {}

  // A person's edit of configuration or operational data.
  void edit(Edit edit);

  // Makes the edits that a task has queued, and takes them off the queue.
  void make_task_writes(const std::string& task);

  void order(const std::string& path, Order order);

  // Finds what a nano service watches, and adds it to `woken` if its plan can move.
  void watch(const std::string& path);

  // Runs a nano service if its plan can move.
  void wake(const std::string& path);

  // Shows in an instance's plan why its stage failed.
  void record_failure(const std::string& path, const std::string& error);

  // Returns the new action's id.
  std::string enqueue(const QueuedAction& action);

  // An empty `error` is success.
  void complete(const std::string& id, const std::string& error);
  void retry(const std::string& id);

  // Takes a failed action off the queue as if it had succeeded.
  void skip(const std::string& id);

  void finish();

  // Turns a Clash into the error that names both parties.
  [[noreturn]] void refuse(const Clash& clash, const std::string& who) const;

  // A person's edit, or that of a callback that FASTMAP does not track.
  void change(Edit& edit, const std::string& who);

  // Puts references in place of secrets.
  void conceal(Edit& edit) const;

  // Refuses a callback's output if it has a reference to a file or a variable that no admin wrote. Whoever
  // gave the values that one was made from may not be who runs the callback, so their limits cannot do this.
  void check_references(const Edit& output);

  // Notes the devices whose trees the edit touches.
  void visit(const Edit& edit);

  // The whole data, with what is looked at noted.
  tree::Cursor view() { return tree::Cursor(state.layers.data, &reads); }

  State state;
  Surroundings outside;
  Pools pools;
  tree::Reads reads;
  std::function<std::string(const tree::Route&)> locate;  // Where the edit has a node, as "file:line".
  std::optional<Edit> last_edit;  // That edit() was given, with references in place of its secrets.
  std::set<std::string> visited;  // Devices whose trees were used.
  std::set<std::string> woken;    // Nano services that may be able to go on.
  std::map<std::string, std::vector<tree::Mark>> watches;  // For each that was looked at: what could move it.

 private:
  void deploy_all();
  void blame_input(const tree::Node& edited, std::string_view fault) const;
  void divert_to_zombies(Edit& edit);
  bool delete_from_zombie(const tree::Route& route);
  std::vector<QueuedAction> take_task_writes(const std::string& task);
  void alter(const std::string& path, const std::function<void(Instance&)>& change);
  bool can_move(const std::string& path);

  State start_;
  std::map<std::string, std::pair<tree::Route, Order>> orders_;
  std::set<std::string> planned_;
  std::vector<std::string> deployed_;
};

}  // namespace interlock::service
