#pragma once

#include "service/host/stages.hpp"

namespace interlock::service {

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

  // Adds or replaces the packages, and removes the named ones, all or none. Returns them all as JSON.
  Async<std::string> load_packages(Course course, Json packages, std::vector<std::string> removed);

  // Answers a question about the committed state, on another thread.
  Async<std::string> ask(std::function<std::string(const State&)> question);

 private:
  struct Running;

  void observe(engine::TaskId task, std::span<const engine::Written> written);
  Async<> resume();
  Async<> undo_orphans(std::vector<engine::TaskId> tasks, Duration pause);
  void follow_task(std::span<const engine::Written> written);
  Async<> follow_alone(std::optional<Course> course, Request first);
  Async<> follow(Course& course);
  Async<> wake(Course& course, std::vector<std::string> paths);
  Async<> run_actions(Course& course);
  Async<> run_built_in(Course& course, Running& running);
  std::vector<Running> due_actions(const State& state);
  Async<> store_packages(engine::Transaction& transaction, const Catalog::Packages& added,
                         const std::vector<std::string>& removed);

  Server server_;
  Store store_;
  Stages stages_;
  Turnstile watching_{server_.loop};  // Taken while it is not known what nano services watch.
  Loop::Timer next_undoing_;
  TextSet running_;  // Ids of actions.
};

}  // namespace interlock::service
