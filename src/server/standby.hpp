#pragma once

#include <thread>

#include "base/loop.hpp"
#include "cluster/candidate.hpp"
#include "http/message.hpp"

namespace interlock::server {

// A team's server while it does not lead. It turns requests away, and watches the lease on a thread of its
// own.
class Standby {
 public:
  // These are called on the loop's thread, and may destroy the standby. `lead` may throw.
  struct Hooks {
    std::function<void(std::unique_ptr<cluster::Lease>)> lead;
    std::function<void()> shut_down;
  };

  // An error that will not pass is thrown from the loop.
  Standby(Loop& loop, std::unique_ptr<cluster::Candidate> candidate, Hooks hooks);

  void serve(const http::Request& request) const;

 private:
  void watch(const std::stop_token& stop);
  void on_loop(std::function<void()> work);

  Loop& loop_;
  std::unique_ptr<cluster::Candidate> candidate_;
  Hooks hooks_;
  std::string obstacle_ = "it is starting";
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  std::jthread thread_;
};

}  // namespace interlock::server
