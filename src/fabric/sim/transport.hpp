#pragma once

#include <memory>

#include "fabric/sim/balancer.hpp"
#include "fabric/sim/network.hpp"

namespace interlock::fabric {

// What the transports share: each flow's life and triggers, and turns at an endpoint's link.
class Transport : public Endpoints {
 public:
  struct Context {
    const Workload& workload;
    const Settings& settings;
    const Forwarding& forwarding;
    Network& network;
    Id endpoints;
  };

  explicit Transport(const Context& context);

  void start(Id flow);

  // Flows whose trigger has fired. The network is stopped so that the caller can start them.
  std::vector<Id> take_released() { return std::exchange(released_, {}); }

  std::size_t running() const { return started_ - ended_; }
  std::size_t ended() const { return ended_; }
  std::vector<FlowOutcome> take_outcomes() { return std::move(outcomes_); }

 protected:
  struct Connection {
    Id from = 0, to = 0;
    Id packets = 0;
    Id next_in_turn = kNone;
    bool in_turn = false;
    bool ended = false;
    Steering forth, back;
  };

  virtual void open(Id flow) = 0;

  // Fills in the flow's next data packet. False if it may send none now.
  virtual bool compose(Id flow, Packet& packet) = 0;

  // The flow may have something to send. Any state that compose() uses must be up to date.
  void offer(Id flow);

  // Asks the cache for a flow's connection, and for what the transport itself keeps of it.
  template <typename State>
  void prefetch_with(Id flow, const State& state) const {
    const auto fetch = [](const auto& object) {
      __builtin_prefetch(&object);
      __builtin_prefetch(reinterpret_cast<const char*>(&object + 1) - 1);
    };
    fetch(connections_[flow]);
    fetch(outcomes_[flow]);
    fetch(state);
  }

  // Sends a control packet from the flow's receiver.
  void answer(Packet packet);

  // Counts a packet that had not arrived before. True if it was the last.
  bool count_delivered(Id flow);

  void finish(Id flow);

  // Ends a flow whose ends no path joins any more. False if one does.
  bool give_up_if_cut_off(Id flow);

  const Workload& workload_;
  const Settings& settings_;
  Network& network_;
  Balancer balancer_;
  std::vector<Connection> connections_;
  std::vector<FlowOutcome> outcomes_;

 private:
  // The flows of an endpoint that wait to send, as a list through Connection::next_in_turn.
  struct Turns {
    Id first = kNone, last = kNone;
  };

  // A trigger's flows, as a list through next_waiting_.
  struct Waiting {
    Id first = kNone;
    Id fired = 0;
  };

  bool next_data(Id endpoint, Packet& packet) final;
  void queue_up(Id flow);
  void end(Id flow);
  void fire(Id trigger);

  const Forwarding& forwarding_;
  std::vector<Turns> turns_;
  std::vector<Waiting> waiting_;
  std::vector<Id> next_waiting_, released_;
  std::size_t started_ = 0, ended_ = 0;
};

std::unique_ptr<Transport> make_ndp(const Transport::Context& context);
std::unique_ptr<Transport> make_tcp(const Transport::Context& context);

}  // namespace interlock::fabric
