#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/job.hpp"

namespace interlock::netconf {

class Session;

struct Notification {
  std::string name;
  std::string xmlns;
  Json body;  // Its elements by local name. Those that repeat make an array, and leaves are text.
};

// Listens to one stream of a device's notifications (RFC 5277), on a session of its own. Its calls block, and
// throw an Error if the device cannot be reached or is lost. One thread at a time.
class Subscription {
 public:
  explicit Subscription(std::string stream);
  ~Subscription();

  // May be called again after a loss. A device that keeps a log then replays what followed the last
  // notification that was received.
  void open(const std::string& device, const network::Attributes& attributes,
            const std::shared_ptr<const device::Access>& access);

  // Those that have come, after waiting this long for the first.
  std::vector<Notification> receive(Duration patience);

 private:
  std::string stream_;
  std::unique_ptr<Session> session_;
  std::string last_time_;
  int at_last_time_ = 0;  // How many notifications had that time,
  int repeats_ = 0;       // and how many of those a replay has yet to bring again.
};

}  // namespace interlock::netconf
