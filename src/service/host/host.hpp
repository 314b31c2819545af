#pragma once

#include "service/host/subscriptions.hpp"

namespace interlock::service {

// An action that has been started.
struct Errand;

// Runs a workspace's services on its engine: takes commands, and follows each change with the stages and
// actions that it makes possible. It lives on the loop's thread, and must outlive the engine's coroutines.
class Host {
 public:
  struct Server {
    Loop& loop;
    engine::Engine& engine;
    std::function<engine::Caller()> own_caller;
    Stages::IsSimulated is_simulated;
    std::function<void(std::string_view)> log;
  };

  // Undoes the stages that a crash cut short, and goes on with every plan and queued action.
  explicit Host(Server server);

  // Commits the request or throws why not. With `wait`, it returns once nothing that follows from it can
  // advance. Returns the changes as JSON.
  Async<std::string> submit(Course course, std::string name, Request request, bool wait);

  // Checks a request that edits the data, and makes it part of a running task. Returns what it would change.
  Async<std::string> submit_within(engine::TaskId task, Course course, std::string name, Request request);

  // Adds or replaces the packages, and removes the named ones, all or none. Returns them all as JSON.
  Async<std::string> load_packages(Course course, Json packages, std::vector<std::string> removed);

  // Answers a question about the committed state, on another thread.
  Async<std::string> ask(std::function<std::string(const State&)> question);

  // The schema of the package that models a device, or null.
  std::shared_ptr<const yang::Schema> schema_of(const network::Attributes& device);

  // Whether it is subscribed to a device, for which the server must stay.
  bool listening() const { return subscriptions_.listening(); }

 private:
  // What a running task has written, and the state that this led to from the moment `since`.
  struct Draft {
    std::vector<std::string> edits;
    std::optional<State> state;
    std::weak_ptr<const Store::Commit> since;
  };

  static std::string answer_to(const Course& course);

  void observe(engine::TaskId task, std::span<const engine::Written> written);
  Async<> resume();
  Async<> undo_orphans(std::vector<engine::TaskId> tasks, Duration pause);
  void follow_task(std::span<const engine::Written> written);
  Async<> follow_alone(std::optional<Course> course, Request first);
  Async<> follow_event(Request request, std::function<void(std::monostate)> committed);
  Async<> follow_writes();
  Async<> follow(Course& course);
  Async<> wake(Course& course, std::vector<std::string> paths);
  Async<> run_actions(Course& course, bool only_writes = false);
  Async<> start_actions(Course& course, bool only_writes);
  Async<> run_built_in(Course& course, Errand& errand);
  Async<> run_python(std::shared_ptr<Errands> errands, std::shared_ptr<Errand> errand,
                     std::shared_ptr<const device::Access> access);
  std::vector<std::shared_ptr<Errand>> due_actions(const State& state, std::size_t most, bool only_writes);
  Async<> store_packages(engine::Transaction& transaction, const Catalog::Packages& added,
                         const std::vector<std::string>& removed);

  Server server_;
  Store store_;
  Stages stages_;
  Turnstile watching_{server_.loop};  // Taken while watches are unknown, or a task's writes are being made.
  Loop::Timer next_undoing_;
  TextMap<std::weak_ptr<Errand>> running_;  // By id.
  std::map<engine::TaskId, std::shared_ptr<Draft>> drafts_;
  Subscriptions subscriptions_;
};

}  // namespace interlock::service
