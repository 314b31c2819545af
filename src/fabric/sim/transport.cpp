#include "fabric/sim/transport.hpp"

namespace interlock::fabric {

Transport::Transport(const Context& context)
    : workload_(context.workload),
      settings_(context.settings),
      network_(context.network),
      balancer_(context.settings, context.forwarding),
      connections_(workload_.flows.size()),
      outcomes_(workload_.flows.size()),
      forwarding_(context.forwarding),
      turns_(context.endpoints),
      waiting_(workload_.triggers.size()),
      next_waiting_(workload_.flows.size()) {
  network_.attach(*this);
  for (Id flow = workload_.flows.size(); flow-- > 0;) {
    const Id trigger = workload_.flows[flow].waits_for;
    if (trigger != kNone) next_waiting_[flow] = std::exchange(waiting_[trigger].first, flow);
  }
}

void Transport::start(Id flow) {
  const Flow& given = workload_.flows[flow];
  const Picoseconds now = outcomes_[flow].start = network_.now();
  connections_[flow] = {.from = given.from,
                        .to = given.to,
                        .packets = static_cast<Id>((given.bytes + settings_.mtu - 1) / settings_.mtu),
                        .forth = balancer_.begin(given.from, given.to, now),
                        .back = balancer_.begin(given.to, given.from, now)};
  ++started_;
  open(flow);
  offer(flow);
}

void Transport::offer(Id flow) {
  if (connections_[flow].in_turn) return;
  queue_up(flow);
  network_.wake(connections_[flow].from);
}

void Transport::queue_up(Id flow) {
  Connection& connection = connections_[flow];
  Turns& turns = turns_[connection.from];
  connection.in_turn = true;
  connection.next_in_turn = kNone;
  (turns.first == kNone ? turns.first : connections_[turns.last].next_in_turn) = flow;
  turns.last = flow;
}

bool Transport::next_data(Id endpoint, Packet& packet) {
  for (Turns& turns = turns_[endpoint]; turns.first != kNone;) {
    const Id flow = turns.first;
    Connection& connection = connections_[flow];
    turns.first = connection.next_in_turn;
    connection.in_turn = false;
    packet = {flow, connection.to};
    if (connection.ended || !compose(flow, packet)) continue;
    if (packet.resent) ++outcomes_[flow].retransmitted;
    balancer_.steer(connection.forth, packet, network_.now());
    queue_up(flow);
    return true;
  }
  return false;
}

void Transport::answer(Packet packet) {
  Connection& connection = connections_[packet.flow];
  packet.target = connection.from;
  packet.layer = kShortestPaths;
  balancer_.steer(connection.back, packet, network_.now());
  network_.send_control(connection.to, packet);
}

bool Transport::count_delivered(Id flow) {
  if (++outcomes_[flow].delivered < connections_[flow].packets) return false;
  fire(workload_.flows[flow].on_received);
  return true;
}

void Transport::finish(Id flow) {
  outcomes_[flow].finish = network_.now();
  fire(workload_.flows[flow].on_sent);
  end(flow);
}

bool Transport::give_up_if_cut_off(Id flow) {
  if (forwarding_.count_paths(connections_[flow].from, connections_[flow].to) == 0) end(flow);
  return connections_[flow].ended;
}

void Transport::end(Id flow) {
  connections_[flow].ended = true;
  if (++ended_ == started_) network_.stop();
}

void Transport::fire(Id trigger) {
  if (trigger == kNone) return;
  Waiting& waiting = waiting_[trigger];
  if (++waiting.fired < workload_.triggers[trigger].count) return;
  while (waiting.first != kNone) {
    released_.push_back(std::exchange(waiting.first, next_waiting_[waiting.first]));
    network_.stop();
    if (workload_.triggers[trigger].one_by_one) break;
  }
}

}  // namespace interlock::fabric
