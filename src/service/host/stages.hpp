#pragma once

#include <list>

#include "service/host/store.hpp"
#include "service/work.hpp"

namespace interlock::service {

// How each stage's task is named, which tells it from others after a restart.
inline constexpr std::string_view kStagePrefix = "service: ";

struct Errands;

// One command, or one change from elsewhere, with all the stages that follow from it.
struct Course {
  engine::Caller caller;
  engine::Options options;
  std::optional<State> rehearsal;  // Of a dry run: the state that its stages have led to.

  bool reads_devices = true;
  std::set<std::string> met;  // Devices that it has read for the first time.
  std::set<std::string> woken;
  bool queued = false;               // It has put actions on the queue.
  std::shared_ptr<Errands> errands;  // Those that it has started and not yet recorded.
  Changes changes;
  std::vector<engine::TaskId> tasks;
  std::vector<std::string> actions;  // Those that were run, or in a dry run would be.
  std::optional<Error> failure;      // The first, in a stage that followed.
};

using Request = std::function<void(Work&)>;

// Runs a device function, and throws its failure.
Async<> apply_to(engine::Transaction& transaction, engine::Names devices, std::string function);

// Throws the error that a task's report amounts to, if any.
void require_committed(const std::string& report);

// Makes each transaction an engine task. It is computed with no lock; then what it changes is locked, and it
// is computed again if that, or what it read, has changed meanwhile.
class Stages {
 public:
  using IsSimulated = bool (*)(const network::Attributes&, const device::Access&);

  Stages(Loop& loop, engine::Engine& engine, Store& store, IsSimulated is_simulated)
      : loop_(loop), engine_(engine), store_(store), is_simulated_(is_simulated) {}

  // Throws why it did not commit. `request` runs on another thread, perhaps more than once.
  Async<> run(Course& course, std::string name, Request request);

  // Runs `body` as a task of its own, and commits that.
  using Body = std::function<Async<>(engine::Transaction&)>;
  Async<> in_task(Course& course, std::string name, Body body);

  // Takes in a commit if it was a stage's, and tells whether it was.
  bool observe(engine::TaskId task);

  // Waits for the stages that are writing, and lets no other begin to for as long as the result lives.
  Async<Turnstile::Turn> exclude_others();

  PythonHosts& python() { return python_; }

 private:
  // A stage that has passed its checks and has not ended. Nothing that conflicts with it may start to write.
  struct Flight {
    const Outcome* outcome;
    engine::TaskId task;
    std::vector<std::function<void(std::monostate)>> waiting;
  };

  // The latest computation of a stage.
  struct Attempt {
    Course& course;
    const Request& request;
    std::optional<Outcome> outcome;
    Store::Moment since;
    Changes unpushed;  // What its push carries besides.
    std::optional<std::list<Flight>::iterator> flight;
  };

  Async<> compute(Attempt& attempt);
  Async<bool> meet_strangers(Attempt& attempt);
  Async<> secure(Attempt& attempt, engine::Transaction& transaction);
  Async<> perform(Attempt& attempt, engine::Transaction& transaction);
  void land(Attempt& attempt);
  void conclude(Attempt& attempt);

  Loop& loop_;
  engine::Engine& engine_;
  Store& store_;
  IsSimulated is_simulated_;
  PythonHosts python_;
  std::list<Flight> flights_;
  Turnstile gate_{loop_};
};

}  // namespace interlock::service
