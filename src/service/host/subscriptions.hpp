#pragma once

#include <array>
#include <stop_token>

#include "service/host/stages.hpp"

namespace interlock::netconf {
class Subscription;
}

namespace interlock::service {

// Listens to the devices that /kickers/subscription names, hands what they send to the kickers, and shows in
// that list how each session stands. It lives on the loop's thread.
class Subscriptions {
 public:
  struct Outside {
    Loop& loop;
    const network::Inventory& inventory;
    Stages::IsSimulated is_simulated;
    std::function<engine::Caller()> own_caller;
    std::function<void(Request, std::function<void(std::monostate)> done)> commit;
  };

  explicit Subscriptions(Outside outside) : outside_(std::move(outside)) {}
  ~Subscriptions();

  // Whether the resource of this key holds a subscription.
  static bool concerns(std::string_view key) {
    return key.starts_with("/tailf-kicker:kickers/subscription[");
  }

  // Starts and ends sessions, so that they are those that the data asks for.
  void follow(const tree::Node& data);

  bool listening() const { return !listeners_.empty(); }

 private:
  using Feed = std::array<std::string, 3>;  // Subscription, device and stream.

  Async<> listen(Feed feed, std::stop_token stop);
  Async<> relay(const Feed& feed, netconf::Subscription& subscription, std::stop_token stop);
  Async<> commit(Request request);
  Async<> show(const Feed& feed, std::string error);

  Outside outside_;
  std::map<Feed, std::stop_source> feeds_;
  Scope listeners_;
};

}  // namespace interlock::service
