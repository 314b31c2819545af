// TCP NewReno (RFC 5681, 6582) and DCTCP (RFC 8257), counted in packets. Each packet is acknowledged at once.
// There is no handshake and no receiver's window.

#include <algorithm>
#include <cmath>

#include "fabric/sim/transport.hpp"

namespace interlock::fabric {
namespace {

class Tcp final : public Transport {
 public:
  explicit Tcp(const Context& context) : Transport(context), flows_(connections_.size()) {}

 private:
  static constexpr int kDuplicatesForLoss = 3, kMostBackoff = 10;
  static constexpr double kGain = 1.0 / 16;

  struct State {
    double window = 0;
    double threshold = HUGE_VAL;
    Id acknowledged = 0;  // All before this.
    Id next = 0;
    Id highest = 0;  // All before this have been sent.
    Id recover = 0;  // A loss before this belongs to the last congestion event.
    Id duplicates = 0;
    bool recovering = false;
    bool resend_first = false;
    bool partly_recovered = false;
    std::uint8_t backoff = 0;
    double round_trip = 0, deviation = 0;
    Picoseconds deadline = kNever;
    Picoseconds alarm = kNever;

    double alpha = 1;  // DCTCP's estimate of the share of marked packets.
    Id observed = 0, marked = 0, observe_until = 0, reduced_until = 0;

    Id expected = 0;
    std::vector<bool> received;
  };

  // Timestamps count 1/16 of a packet's time, so that no round trip wraps them.
  Picoseconds tick() const { return network_.packet_time() / 16 + 1; }

  void open(Id flow) override {
    flows_[flow].window = settings_.window;
    flows_[flow].received.resize(connections_[flow].packets + 1);
  }

  bool compose(Id flow, Packet& packet) override {
    State& state = flows_[flow];
    if (std::exchange(state.resend_first, false)) {
      packet.sequence = state.acknowledged;
    } else if (state.next < connections_[flow].packets &&
               state.next - state.acknowledged + 1 <= state.window) {
      packet.sequence = state.next++;
    } else {
      return false;
    }
    packet.resent = packet.sequence < state.highest;
    packet.note = network_.now() / tick();
    state.highest = std::max(state.highest, state.next);
    if (state.deadline == kNever) restart_timer(flow);
    return true;
  }

  void prefetch(Id flow) const override { prefetch_with(flow, flows_[flow]); }

  void receive(const Packet& packet) override {
    if (connections_[packet.flow].ended) return;
    State& state = flows_[packet.flow];
    if (packet.kind == Kind::data) return receive_data(state, packet);
    if (packet.sequence == connections_[packet.flow].packets) {
      state = {};
      return finish(packet.flow);
    }
    if (packet.sequence > state.acknowledged) {
      advance(state, packet);
    } else if (packet.sequence == state.acknowledged && state.highest > state.acknowledged) {
      count_duplicate(state);
    }
    if (settings_.protocol == Protocol::dctcp) follow_marks(state, packet.marked);
    offer(packet.flow);
  }

  void receive_data(State& state, Packet packet) {
    if (!state.received[packet.sequence]) {
      state.received[packet.sequence] = true;
      count_delivered(packet.flow);
    }
    while (state.received[state.expected]) ++state.expected;
    packet.kind = Kind::ack;
    packet.sequence = state.expected;
    answer(packet);
  }

  void advance(State& state, const Packet& ack) {
    const Id gained = ack.sequence - state.acknowledged;
    // A window that the sender's own link keeps from filling does not grow.
    const bool window_in_use = 2.0 * (state.next - state.acknowledged) >= state.window;
    state.acknowledged = ack.sequence;
    state.next = std::max(state.next, ack.sequence);
    state.duplicates = state.backoff = 0;
    measure(state, static_cast<std::uint32_t>(network_.now() / tick() - ack.note) * tick());
    state.resend_first = state.recovering && ack.sequence < state.recover;
    if (state.resend_first) {
      state.window = std::max(state.window - gained + 1, 1.0);
      if (std::exchange(state.partly_recovered, true)) return;  // Many holes are mended sooner by a timeout.
    } else if (std::exchange(state.recovering, false)) {
      state.window = state.threshold;
    } else if (window_in_use && !ack.marked) {
      state.window += state.window < state.threshold ? 1 : 1 / state.window;
    }
    state.deadline = kNever;
    if (state.highest > state.acknowledged) restart_timer(ack.flow);
  }

  static void count_duplicate(State& state) {
    if (state.recovering) {
      ++state.window;
    } else if (++state.duplicates == kDuplicatesForLoss && state.acknowledged >= state.recover) {
      halve_threshold(state);
      state.window = state.threshold + kDuplicatesForLoss;
      state.recovering = state.resend_first = true;
      state.partly_recovered = false;
    }
  }

  static void halve_threshold(State& state) {
    if (state.acknowledged >= state.recover)
      state.threshold = std::max((state.highest - state.acknowledged) / 2.0, 2.0);
    state.recover = state.reduced_until = state.highest;
  }

  static void follow_marks(State& state, bool marked) {
    ++state.observed;
    state.marked += marked ? 1 : 0;
    if (state.acknowledged > state.observe_until) {
      state.alpha += kGain * (static_cast<double>(state.marked) / state.observed - state.alpha);
      state.observed = state.marked = 0;
      state.observe_until = state.highest;
    }
    if (marked && state.acknowledged > state.reduced_until && !state.recovering) {
      state.threshold = state.window = std::max(state.window * (1 - state.alpha / 2), 2.0);
      state.reduced_until = state.highest;
    }
  }

  static void measure(State& state, double sample) {
    const bool first = state.round_trip == 0;
    state.deviation =
        first ? sample / 2 : std::lerp(state.deviation, std::abs(sample - state.round_trip), 0.25);
    state.round_trip = first ? sample : std::lerp(state.round_trip, sample, 0.125);
  }

  // As in Linux, the least timeout is a floor on the margin above the round trip. Until one has been
  // measured, a long path with one full queue stands in for it.
  void restart_timer(Id flow) {
    constexpr int kHops = 8;
    State& state = flows_[flow];
    const Picoseconds guess =
        2 * kHops * settings_.latency + (kHops + settings_.queue) * network_.packet_time();
    const double margin = std::max<double>(4 * state.deviation, settings_.least_timeout);
    const double timeout =
        std::ldexp((state.round_trip == 0 ? guess : state.round_trip) + margin, state.backoff);
    state.deadline = network_.now() + std::llround(std::min<double>(timeout, kLongestTime));
    if (state.deadline < state.alarm) network_.set_alarm(flow, state.alarm = state.deadline);
  }

  // Alarms are not cancelled: one that finds a later deadline is set again.
  void on_alarm(Id flow) override {
    State& state = flows_[flow];
    if (connections_[flow].ended || state.alarm != network_.now()) return;
    state.alarm = kNever;
    if (state.deadline == kNever || give_up_if_cut_off(flow)) return;
    if (state.deadline > network_.now()) return network_.set_alarm(flow, state.alarm = state.deadline);
    ++outcomes_[flow].timeouts;
    halve_threshold(state);
    state.window = 1;
    state.next = state.acknowledged;
    state.recovering = state.resend_first = false;
    state.duplicates = 0;
    state.backoff = std::min(state.backoff + 1, kMostBackoff);
    state.deadline = kNever;
    offer(flow);
  }

  std::vector<State> flows_;
};

}  // namespace

std::unique_ptr<Transport> make_tcp(const Transport::Context& context) {
  return std::make_unique<Tcp>(context);
}

}  // namespace interlock::fabric
