#pragma once

#include <future>
#include <list>

#include "device/job.hpp"
#include "lock/claim.hpp"

namespace interlock::server {

// Runs the workspace's `on_held` command, off the loop's thread. Destruction waits for the runs in progress.
class HeldHook {
 public:
  void notify(lock::TaskId task, const std::string& summary, const device::Access& access);

  // The command may itself call the server, which must not leave meanwhile.
  bool busy();

 private:
  std::list<std::future<void>> runs_;
};

}  // namespace interlock::server
