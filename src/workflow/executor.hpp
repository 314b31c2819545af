#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>

#include "client/own_task.hpp"
#include "workflow/batches.hpp"

namespace interlock::workflow {

// How the executor reaches the engine. Each may be called from several threads.
struct EngineAccess {
  std::function<client::Client()> connect;

  // Called as a task begins. What it returns is kept until the task has ended.
  std::function<std::shared_ptr<void>(std::int64_t task)> watch;
};

// What became of one batch.
struct Result {
  std::int64_t task = 0;  // Zero if it could not begin.
  std::string state;
  std::vector<std::string> steps;
  std::optional<Error> failure;  // Of kind `retry` if the plan was stale.
};

// Runs waves through the engine. A batch's task locks its own devices, and the task's others for reading. It
// goes ahead only if the store is as the plan expects, and is rolled back if it fails.
class Executor {
 public:
  // `fields` are those of POST /tasks.
  Executor(const Observation& observation, EngineAccess access, Json fields);

  // Runs the batches side by side, and starts no more once one has failed.
  std::vector<Result> run(const Wave& wave);

 private:
  Result run(client::Client& client, const Batch& batch);
  void perform(client::OwnTask& task, const Batch& batch);
  void check_fresh(client::OwnTask& task, const Json& region, const Batch& batch);
  void check_links(client::OwnTask& task, const Json& region, const Json& devices) const;

  const Observation& observation_;
  EngineAccess access_;
  Json fields_;
  std::set<Observation::Key> wave_writes_;
  TextSet wave_devices_;
  std::mutex mutex_;
  std::map<std::string, Json> expected_;  // By device: its relevant attributes.
};

}  // namespace interlock::workflow
