#pragma once

#include <queue>

#include "fabric/random.hpp"
#include "fabric/sim/forwarding.hpp"
#include "fabric/sim/lane.hpp"

namespace interlock::fabric {

// What the network asks of the endpoints.
class Endpoints {
 public:
  virtual ~Endpoints() = default;

  virtual void receive(const Packet& packet) = 0;

  // A hint that a packet of this flow will be received soon.
  virtual void prefetch(Id flow) const = 0;

  // The endpoint's link is free. False if it has no data to send.
  virtual bool next_data(Id endpoint, Packet& packet) = 0;

  virtual void on_alarm(Id flow) = 0;
  virtual void on_pace(Id /*endpoint*/) {}
};

// Links, the queues in front of them, and the clock. Routers store and forward, with no delay of their own.
class Network {
 public:
  Network(const Topology& topology, const Graph& graph, const Forwarding& forwarding,
          const Settings& settings);

  void attach(Endpoints& endpoints) { endpoints_ = &endpoints; }

  Picoseconds now() const { return now_; }
  Picoseconds packet_time() const { return data_sent_.delay(); }

  // Handles the events that are due before `limit`, and then moves the clock there. False if it returned
  // early, as it does after `most` events and when stop() is called.
  bool run(Picoseconds limit, std::size_t most);
  void stop() { events_left_ = 0; }

  // A control packet goes ahead of the endpoint's data.
  void send_control(Id endpoint, const Packet& packet) { enqueue(uplinks_ + endpoint, packet); }

  // The endpoint has data to send. If its link is idle, next_data is called before this returns.
  void wake(Id endpoint);

  void set_alarm(Id flow, Picoseconds at);

  // Calls on_pace after slightly more than a packet's time, so that pulls ask for 99% of a link.
  void pace(Id endpoint) { paced_.push(now_) = endpoint; }

  // The link loses what is queued for it, and all that comes later.
  void cut(Id link);

  std::vector<PortCounts> counts() const;
  std::uint64_t unroutable() const { return unroutable_; }

 private:
  // A list in `cells_`.
  struct Queue {
    Id first = kNone;
    Id last = kNone;
  };

  struct Cell {
    Packet packet;
    Id next;
  };

  struct alignas(64) Outlet {
    Queue urgent, plain;
    Id router = kNone;   // At the far end, unless an endpoint is there.
    Id data = 0;         // Packets of ordinary priority, with the one being sent.
    Id other_bytes = 0;  // Of all else that waits.
    bool busy = false;
    bool sending_plain_data = false;
    bool dead = false;
    PortCounts counts;
  };

  // The first outlets are not links, but the two ways in which a journey ends.
  static constexpr Id kDelivered = 0, kUnroutable = 1, kFirstArc = 2;

  struct Arrival {
    Packet packet;
    Id router = kNone;
    Id outlet = kNone;  // Until it has been looked up.
  };

  void look_up(Arrival& arrival);
  void arrive(Lane<Arrival>& lane);
  void finish_sending(Lane<Id>& lane);
  void enqueue(Id id, const Packet& packet);
  void wait_at(Id id, Packet packet, bool plain_data);
  bool admit_data(Outlet& outlet, Packet& packet);
  void send_next(Id id);
  void transmit(Id id, const Packet& packet);
  void push(Queue& queue, const Packet& packet);
  Packet pop(Queue& queue);
  Id bytes_of(const Packet& packet) const { return packet.kind == Kind::data ? packet_bytes_ : kHeaderBytes; }

  const Topology& topology_;
  const Graph& graph_;
  const Forwarding& forwarding_;
  Endpoints* endpoints_ = nullptr;
  bool trims_, favours_resent_;
  Id packet_bytes_, most_data_, most_other_bytes_, mark_from_;
  Id downlinks_, uplinks_;  // The first outlets towards and from endpoints.
  Random random_;

  std::vector<Outlet> outlets_;
  std::vector<Cell> cells_;
  Id free_cell_ = kNone;
  std::uint64_t unroutable_ = 0;

  Picoseconds now_ = 0;
  std::size_t events_left_ = 0;
  Lane<Id> data_sent_, header_sent_, paced_;
  Lane<Arrival> data_arrives_, header_arrives_;
  std::priority_queue<std::pair<Picoseconds, Id>, std::vector<std::pair<Picoseconds, Id>>, std::greater<>>
      alarms_;
};

}  // namespace interlock::fabric
