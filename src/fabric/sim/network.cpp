#include "fabric/sim/network.hpp"

#include <algorithm>
#include <cmath>

namespace interlock::fabric {
namespace {

constexpr std::size_t kStage = 8;  // Events between the stages of a pipeline.

Picoseconds time_to_send(double bytes, const Settings& settings) {
  return std::llround(bytes * 8 * kSecond / settings.link_speed);
}

}  // namespace

Network::Network(const Topology& topology, const Graph& graph, const Forwarding& forwarding,
                 const Settings& settings)
    : topology_(topology),
      graph_(graph),
      forwarding_(forwarding),
      trims_(trims(settings.protocol)),
      favours_resent_(settings.protocol == Protocol::ndp_priority),
      packet_bytes_(settings.mtu + kHeaderBytes),
      most_data_(settings.queue * settings.mtu / packet_bytes_),
      most_other_bytes_(2 * settings.queue * settings.mtu),
      mark_from_(settings.protocol == Protocol::dctcp ? settings.mark : kNone),
      downlinks_(kFirstArc + 2 * graph.links()),
      uplinks_(downlinks_ + topology.endpoints()),
      random_(settings.seed, 4),
      outlets_(uplinks_ + topology.endpoints()),
      data_sent_(time_to_send(packet_bytes_, settings)),
      header_sent_(time_to_send(kHeaderBytes, settings)),
      paced_(time_to_send(packet_bytes_ / 0.99, settings)),
      data_arrives_(data_sent_.delay() + settings.latency),
      header_arrives_(header_sent_.delay() + settings.latency) {
  for (Id router = 0, id = kFirstArc; router < graph.routers(); ++router) {
    for (const Arc& arc : graph.arcs(router)) outlets_[id++].router = arc.to;
  }
  for (Id id = uplinks_; id < outlets_.size(); ++id) outlets_[id].router = forwarding.home_of(id - uplinks_);
  alarms_.emplace(kNever, kNone);
}

// At equal times a link comes free before the next packet reaches it.
[[gnu::flatten]] bool Network::run(Picoseconds limit, std::size_t most) {
  for (events_left_ = most; events_left_ > 0;) {
    --events_left_;
    const Picoseconds next = std::min({header_sent_.due(), data_sent_.due(), header_arrives_.due(),
                                       data_arrives_.due(), paced_.due(), alarms_.top().first});
    now_ = std::min(next, limit);
    if (next >= limit) return true;
    if (header_sent_.due() == next) {
      finish_sending(header_sent_);
    } else if (data_sent_.due() == next) {
      finish_sending(data_sent_);
    } else if (header_arrives_.due() == next) {
      arrive(header_arrives_);
    } else if (data_arrives_.due() == next) {
      arrive(data_arrives_);
    } else if (paced_.due() == next) {
      endpoints_->on_pace(paced_.pop());
    } else {
      const Id flow = alarms_.top().second;
      alarms_.pop();
      endpoints_->on_alarm(flow);
    }
  }
  return false;
}

void Network::wake(Id endpoint) {
  if (!outlets_[uplinks_ + endpoint].busy) send_next(uplinks_ + endpoint);
}

void Network::set_alarm(Id flow, Picoseconds at) { alarms_.emplace(at, flow); }

void Network::cut(Id link) {
  for (const Id router : {topology_.links[link].a, topology_.links[link].z}) {
    const std::span<const Arc> arcs = graph_.arcs(router);
    outlets_[kFirstArc + graph_.arc_id(router, std::ranges::find(arcs, link, &Arc::link) - arcs.begin())]
        .dead = true;
  }
}

std::vector<PortCounts> Network::counts() const {
  std::vector<PortCounts> counts;
  for (const Outlet& outlet : std::span(outlets_).subspan(kFirstArc)) counts.push_back(outlet.counts);
  return counts;
}

void Network::look_up(Arrival& arrival) {
  if (arrival.router == kNone) {
    arrival.outlet = kDelivered;
    endpoints_->prefetch(arrival.packet.flow);
  } else if (arrival.router == forwarding_.home_of(arrival.packet.target)) {
    arrival.outlet = downlinks_ + arrival.packet.target;
  } else {
    const Port port = forwarding_.next_port(arrival.router, arrival.packet);
    arrival.outlet = port == kNoPort ? kUnroutable : kFirstArc + graph_.arc_id(arrival.router, port);
  }
  __builtin_prefetch(&outlets_[arrival.outlet]);
}

// A large fabric does not fit the cache, so each lane is worked as a pipeline: what an event needs is asked
// for while the ones before it are handled.
void Network::arrive(Lane<Arrival>& lane) {
  if (lane.size() > 2 * kStage) {
    const Arrival& later = lane[2 * kStage];
    if (later.router != kNone) forwarding_.prefetch(later.router, later.packet);
    look_up(lane[kStage]);
  }
  if (lane[0].outlet == kNone) look_up(lane[0]);
  const Arrival arrival = lane.pop();
  if (arrival.outlet >= kFirstArc) return enqueue(arrival.outlet, arrival.packet);
  if (arrival.outlet == kDelivered) return endpoints_->receive(arrival.packet);
  ++unroutable_;
}

void Network::finish_sending(Lane<Id>& lane) {
  if (lane.size() > 2 * kStage) {
    __builtin_prefetch(&outlets_[lane[2 * kStage]]);
    const Outlet& soon = outlets_[lane[kStage]];
    const Id cell = soon.urgent.first != kNone ? soon.urgent.first : soon.plain.first;
    __builtin_prefetch(cells_.data() + (cell == kNone ? 0 : cell));
  }
  const Id id = lane.pop();
  Outlet& outlet = outlets_[id];
  outlet.busy = false;
  outlet.data -= std::exchange(outlet.sending_plain_data, false) ? 1 : 0;
  send_next(id);
}

void Network::enqueue(Id id, const Packet& packet) {
  Outlet& outlet = outlets_[id];
  const bool favoured =
      favours_resent_ && packet.resent && outlet.other_bytes + packet_bytes_ <= most_other_bytes_ / 2;
  const bool plain_data = packet.kind == Kind::data && !favoured;
  if (outlet.busy) return wait_at(id, packet, plain_data);
  outlet.sending_plain_data = plain_data;
  outlet.data += plain_data ? 1 : 0;
  transmit(id, packet);
}

void Network::wait_at(Id id, Packet packet, bool plain_data) {
  Outlet& outlet = outlets_[id];
  if (plain_data && admit_data(outlet, packet)) return;
  if ((plain_data && !trims_) || outlet.other_bytes + bytes_of(packet) > most_other_bytes_) {
    ++outlet.counts.dropped;
    return;
  }
  outlet.other_bytes += bytes_of(packet);
  push(trims_ || id >= uplinks_ ? outlet.urgent : outlet.plain, packet);
}

// If there is no room and routers trim, `packet` becomes a header: its own or, on the toss of a coin, that of
// the last in the queue, whose place it takes. The toss keeps one flow from always being the one that loses.
bool Network::admit_data(Outlet& outlet, Packet& packet) {
  if (outlet.data < most_data_) {
    if (outlet.data >= mark_from_) packet.marked = true;
    outlet.counts.queue_sum += outlet.data++;
    push(outlet.plain, packet);
    return true;
  }
  if (!trims_) return false;
  if (outlet.plain.first != kNone && random_.below(2) == 0)
    std::swap(packet, cells_[outlet.plain.last].packet);
  packet.kind = Kind::trimmed;
  ++outlet.counts.trimmed;
  return false;
}

void Network::send_next(Id id) {
  Outlet& outlet = outlets_[id];
  const bool urgent = outlet.urgent.first != kNone;
  Packet packet;
  if (urgent || outlet.plain.first != kNone) {
    packet = pop(urgent ? outlet.urgent : outlet.plain);
    outlet.sending_plain_data = !urgent && packet.kind == Kind::data;
    outlet.other_bytes -= outlet.sending_plain_data ? 0 : bytes_of(packet);
  } else if (id < uplinks_ || !endpoints_->next_data(id - uplinks_, packet)) {
    return;
  }
  transmit(id, packet);
}

void Network::transmit(Id id, const Packet& packet) {
  Outlet& outlet = outlets_[id];
  const bool data = packet.kind == Kind::data;
  outlet.busy = true;
  (data ? data_sent_ : header_sent_).push(now_) = id;
  if (outlet.dead) {
    ++outlet.counts.dropped;
    return;
  }
  ++(data ? outlet.counts.packets : outlet.counts.headers);
  Arrival& arrival = (data ? data_arrives_ : header_arrives_).push(now_);
  arrival.packet = packet;
  arrival.router = outlet.router;
  arrival.outlet = kNone;
}

void Network::push(Queue& queue, const Packet& packet) {
  if (free_cell_ == kNone) {
    free_cell_ = cells_.size();
    cells_.push_back({{}, kNone});
  }
  const Id cell = std::exchange(free_cell_, cells_[free_cell_].next);
  cells_[cell] = {packet, kNone};
  (queue.first == kNone ? queue.first : cells_[queue.last].next) = cell;
  queue.last = cell;
}

Packet Network::pop(Queue& queue) {
  const Id cell = queue.first;
  queue.first = std::exchange(cells_[cell].next, free_cell_);
  free_cell_ = cell;
  return cells_[cell].packet;
}

}  // namespace interlock::fabric
