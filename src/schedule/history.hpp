#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "schedule/trace.hpp"

namespace interlock::schedule {

// Turns the audit trails of a workspace's tasks into a workload.
class History {
 public:
  // Takes a task as the HTTP API reports it in full. Ignores it unless it got a lock and has ended.
  void add(const Json& task);

  // The devices are those that exist and those that a task listed. Times start at the first arrival.
  // Throws an `input` error if no task is left.
  Workload finish(std::vector<std::string> devices) &&;

 private:
  Trace::Stage read_stage(const Json& locks);

  Trace trace_;
  std::vector<std::string> listed_;
  std::vector<std::string> run_again_;  // Ids of runs that a later one replaced.
};

}  // namespace interlock::schedule
