#pragma once

#include <functional>
#include <list>
#include <mutex>

#include "device/job.hpp"
#include "remote/channel.hpp"
#include "service/package/package.hpp"

namespace interlock::service {

// The processes in which packages' Python runs. Any thread may call; each call has a process to itself.
class PythonHosts {
 public:
  // Answers what a callback asks while it runs. An Error that it throws is raised in the callback.
  using Serve = std::function<Json(const Json& question)>;

  // Blocks until the callback that `order` names returns, and gives what it returned. Throws an `input` error
  // that names the file and line if it raises.
  Json call(const Package& package, const device::Access& access, const Json& order, const Serve& serve,
            Duration timeout);

 private:
  struct Idle {
    std::uint64_t serial;
    Environment environment;  // One caller's may hold secrets, so it serves no other.
    std::unique_ptr<remote::Channel> channel;
  };

  std::unique_ptr<remote::Channel> take_idle(const Package& package, const Environment& environment);

  std::mutex mutex_;
  std::list<Idle> idle_;  // The most recently used first.
};

}  // namespace interlock::service
