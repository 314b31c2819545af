// NDP (Handley et al., SIGCOMM 2017). A sender begins with a full window and then sends a packet for each
// pull. The receiver answers each packet or trimmed header at once, and paces its pulls to the speed of its
// link.

#include <algorithm>

#include "fabric/sim/transport.hpp"

namespace interlock::fabric {
namespace {

class Ndp final : public Transport {
 public:
  explicit Ndp(const Context& context)
      : Transport(context),
        flows_(connections_.size()),
        pacers_(context.endpoints),
        timeout_(ndp_timeout()) {}

 private:
  enum class Sent : std::uint8_t { not_yet, lately, long_ago, lost, acknowledged };

  struct Slot {
    Sent sent : 3 = Sent::not_yet;
    bool received : 1 = false;
  };

  struct State {
    std::vector<Slot> slots;  // By packet.
    std::vector<Id> lost;     // To send again.
    Id next_new = 0;
    Id unacknowledged = 0;  // The first such packet.
    Id credit = 0;
    // Credit for packets that timed out. It comes back bit by bit, lest the same burst be lost again.
    Id owed = 0;
    Id pulls_heard = 0;

    Id pulls_sent = 0;
    Id pulls_waiting = 0;
  };

  // Flows take turns, within a priority.
  struct Pacer {
    struct Turn {
      Id priority;
      std::uint64_t ticket;
      Id flow;
      auto operator<=>(const Turn&) const = default;
    };

    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    bool busy = false;
  };

  // Only the loss of a header needs a timeout, so it can outlast a round trip through full queues.
  Picoseconds ndp_timeout() const {
    constexpr int kHops = 8;
    return std::max(settings_.least_timeout,
                    kHops * (2 * settings_.latency + 2 * settings_.queue * network_.packet_time()));
  }

  void open(Id flow) override {
    flows_[flow].slots.resize(connections_[flow].packets);
    flows_[flow].credit = settings_.window;
    network_.set_alarm(flow, network_.now() + timeout_);
  }

  bool compose(Id flow, Packet& packet) override {
    State& state = flows_[flow];
    if (state.credit == 0) return false;
    while (!state.lost.empty() && state.slots[state.lost.back()].sent != Sent::lost) state.lost.pop_back();
    packet.resent = !state.lost.empty();
    if (!packet.resent && state.next_new == state.slots.size()) return false;
    packet.sequence = packet.resent ? state.lost.back() : state.next_new++;
    state.slots[packet.sequence].sent = Sent::lately;
    --state.credit;
    return true;
  }

  void prefetch(Id flow) const override { prefetch_with(flow, flows_[flow]); }

  void receive(const Packet& packet) override {
    if (connections_[packet.flow].ended) return;
    if (packet.kind == Kind::data || packet.kind == Kind::trimmed) return receive_data(packet);
    State& state = flows_[packet.flow];
    if (packet.note > state.pulls_heard)
      state.credit += packet.note - std::exchange(state.pulls_heard, packet.note);
    if (packet.kind == Kind::nack) {
      mark_lost(state, packet.sequence);
      Steering& steering = connections_[packet.flow].forth;
      if (packet.flowlet == steering.flowlet) balancer_.begin_flowlet(steering);
    } else if (packet.kind == Kind::ack) {
      state.slots[packet.sequence].sent = Sent::acknowledged;
      while (state.slots[state.unacknowledged].sent == Sent::acknowledged) {
        if (++state.unacknowledged < state.slots.size()) continue;
        state = {};
        return finish(packet.flow);
      }
      repay(state);
    }
    if (state.credit > 0) offer(packet.flow);
  }

  void receive_data(Packet packet) {
    const Id flow = packet.flow, endpoint = packet.target;
    State& state = flows_[flow];
    Slot& slot = state.slots[packet.sequence];
    const bool fresh = packet.kind == Kind::data && !slot.received;
    slot.received |= fresh;
    const bool complete = fresh && count_delivered(flow);
    Pacer& pacer = pacers_[endpoint];
    if (complete) {
      state.pulls_waiting = 0;
    } else if (!pacer.busy) {
      pacer.busy = true;
      network_.pace(endpoint);
      ++state.pulls_sent;
    } else if (state.pulls_waiting++ == 0) {
      pacer.turns.push({workload_.flows[flow].priority, ++tickets_, flow});
    }
    packet.kind = slot.received ? Kind::ack : Kind::nack;
    packet.resent = false;
    packet.note = state.pulls_sent;
    answer(packet);
  }

  void on_pace(Id endpoint) override {
    Pacer& pacer = pacers_[endpoint];
    while (!pacer.turns.empty() && flows_[pacer.turns.top().flow].pulls_waiting == 0) pacer.turns.pop();
    pacer.busy = !pacer.turns.empty();
    if (!pacer.busy) return;
    const Pacer::Turn turn = pacer.turns.top();
    State& state = flows_[turn.flow];
    pacer.turns.pop();
    if (--state.pulls_waiting > 0) pacer.turns.push({turn.priority, ++tickets_, turn.flow});
    network_.pace(endpoint);
    answer({.flow = turn.flow, .note = ++state.pulls_sent, .kind = Kind::pull});
  }

  // A packet with no answer at two alarms in a row is lost, and so is a pull that has not been heard.
  void on_alarm(Id flow) override {
    if (connections_[flow].ended || give_up_if_cut_off(flow)) return;
    State& state = flows_[flow];
    const Id owed = state.owed;
    for (Id sequence = state.next_new; sequence-- > state.unacknowledged;) {
      Slot& slot = state.slots[sequence];
      if (slot.sent == Sent::long_ago) {
        mark_lost(state, sequence);
        ++state.owed;
      }
      if (slot.sent == Sent::lately) slot.sent = Sent::long_ago;
    }
    if (state.owed > owed) {
      ++outcomes_[flow].timeouts;
      balancer_.begin_flowlet(connections_[flow].forth);
    }
    if (state.pulls_heard < state.pulls_sent && state.credit == 0)
      answer({.flow = flow, .note = state.pulls_sent, .kind = Kind::pull});
    repay(state);
    network_.set_alarm(flow, network_.now() + timeout_);
    offer(flow);
  }

  static void mark_lost(State& state, Id sequence) {
    Slot& slot = state.slots[sequence];
    if (slot.sent == Sent::acknowledged) return;
    slot.sent = Sent::lost;
    state.lost.push_back(sequence);
  }

  static void repay(State& state) {
    if (state.owed == 0) return;
    --state.owed;
    ++state.credit;
  }

  std::vector<State> flows_;
  std::vector<Pacer> pacers_;
  Picoseconds timeout_;
  std::uint64_t tickets_ = 0;
};

}  // namespace

std::unique_ptr<Transport> make_ndp(const Transport::Context& context) {
  return std::make_unique<Ndp>(context);
}

}  // namespace interlock::fabric
