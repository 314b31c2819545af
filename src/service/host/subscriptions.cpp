#include "service/host/subscriptions.hpp"

#include "base/error.hpp"
#include "base/off_loop.hpp"
#include "netconf/subscription.hpp"
#include "remote/endpoint.hpp"
#include "service/kickers.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

constexpr Duration kListenSlice = std::chrono::milliseconds(250);
constexpr Duration kFirstRedial = std::chrono::milliseconds(500);
constexpr Duration kLongestRedial = std::chrono::minutes(1);

tree::Route session_route(const tree::Node& data, const std::string& subscription,
                          const std::string& device) {
  const tree::Shape& kickers = (*data.shape)["tailf-kicker:kickers"];
  return {{.shape = &kickers},
          make_entry(kickers["subscription"], subscription),
          make_entry(kickers["subscription"]["session"], device)};
}

}  // namespace

Subscriptions::~Subscriptions() {
  for (auto& [feed, stop] : feeds_) stop.request_stop();
}

void Subscriptions::follow(const tree::Node& data) {
  std::set<Feed> wanted;
  if (const tree::Node* kickers = data.child("tailf-kicker:kickers")) {
    for (const tree::Node* entry : kickers->entries((*kickers->shape)["subscription"])) {
      for (const tree::Node* device : entry->entries((*entry->shape)["device"]))
        wanted.insert({entry->value, device->value, entry->text("stream")});
    }
  }
  for (auto at = feeds_.begin(); at != feeds_.end();) {
    const bool stays = wanted.erase(at->first) > 0;
    if (!stays) at->second.request_stop();
    at = stays ? std::next(at) : feeds_.erase(at);
  }
  for (const Feed& feed : wanted) listeners_.spawn(listen(feed, feeds_[feed].get_token()));
}

Async<> Subscriptions::commit(Request request) {
  Pending<> done(outside_.loop);
  outside_.commit(std::move(request), done.deliverer());
  co_await done;
}

// Also clears away the sessions of devices that the subscription no longer has.
Async<> Subscriptions::show(const Feed& feed, std::string error) {
  return commit([feed, error = std::move(error)](Work& work) {
    tree::Node& data = work.state.layers.data;
    const tree::Route route = session_route(data, feed[0], feed[1]);
    const tree::Node* entry = find(data, std::span(route).first(2));
    if (entry == nullptr) return;
    if (find(entry, make_leaf((*entry->shape)["device"], feed[1])) == nullptr) return erase(data, route);
    if (entry->text("stream") != feed[2]) return;
    tree::Node session = route.back();
    session.put(make_leaf((*session.shape)["state"], error.empty() ? "listening" : "down"));
    if (!error.empty()) session.put({.shape = &(*session.shape)["error"], .value = error});
    open(data, route) = session;
  });
}

Async<> Subscriptions::relay(const Feed& feed, netconf::Subscription& subscription, std::stop_token stop) {
  while (!stop.stop_requested()) {
    std::vector<netconf::Notification> received;
    const std::function<void()> receive = [&] {
      while (received.empty() && !stop.stop_requested()) received = subscription.receive(kListenSlice);
    };
    co_await off_loop(outside_.loop, receive);
    if (stop.stop_requested()) break;
    Request kick = [feed, received = std::move(received)](Work& work) {
      for (const auto& [name, xmlns, body] : received) {
        for (const QueuedAction& action :
             notification_kicks(work.state.layers.data, {feed[1], name, xmlns, feed[0]}, body))
          work.enqueue(action);
      }
    };
    co_await commit(std::move(kick));
  }
}

Async<> Subscriptions::listen(Feed feed, std::stop_token stop) {
  netconf::Subscription subscription(feed[2]);
  for (Duration pause = kFirstRedial; !stop.stop_requested(); pause = std::min(2 * pause, kLongestRedial)) {
    std::string error;
    try {
      const std::shared_ptr<const device::Access> access = outside_.own_caller().access;
      const network::Record* record = outside_.inventory.find(network::Subject::device, feed[1]);
      if (record == nullptr) reject("the device is not in the inventory");
      const network::Attributes attributes = record->attributes;
      if (outside_.is_simulated(attributes, *access) || remote::driver_name(attributes, *access) != "netconf")
        reject("only a device whose driver is netconf can be listened to");
      const std::function<void()> dial = [&] { subscription.open(feed[1], attributes, access); };
      co_await off_loop(outside_.loop, dial);
      pause = kFirstRedial;
      co_await show(feed, "");
      co_await relay(feed, subscription, stop);
      break;
    } catch (const std::exception& cause) {
      error = cause.what();
    }
    co_await show(feed, std::move(error));
    Pending<> rested(outside_.loop);
    const Loop::Timer timer = outside_.loop.after(pause, [wake = rested.deliverer()] { wake({}); });
    co_await rested;
  }
  if (!feeds_.contains(feed)) co_await show(feed, "it has ended");
}

}  // namespace interlock::service
