#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace interlock::fabric {

// The index of a router, link, arc, endpoint or flow.
using Id = std::uint32_t;
inline constexpr Id kNone = UINT32_MAX;

inline constexpr std::size_t kMaxRouters = 50'000;
inline constexpr std::size_t kMaxLinks = 2'000'000;
inline constexpr std::size_t kMaxEndpoints = 4'000'000;
inline constexpr std::size_t kMaxPorts = 60'000;  // Of one router.

struct Router {
  std::string name;
  Id endpoints = 0;
  std::string role;  // In a fat tree: edge, aggregation or core.
  std::string rack;  // Links within one are short. Empty if unknown.
};

struct Link {
  Id a = 0;
  Id z = 0;
  std::string a_port;
  std::string z_port;
};

// Routers and the links between them. Links may be parallel, but none joins a router to itself.
// Endpoints are numbered from 0, router by router.
struct Topology {
  std::vector<Router> routers;
  std::vector<Link> links;

  std::size_t endpoints() const;
  std::vector<Id> routers_by_endpoint() const;
  std::vector<Id> routers_with_endpoints() const;

  // Throws an `input` error if there is no such router.
  Id router_named(std::string_view name) const;

  // Calls each router's ports eth1, eth2... in the order of the links.
  void name_ports();
};

// Throws an `input` error if a fabric of this size is past the limits. The counts may be of any magnitude.
void check_size(double routers, double links, double endpoints);

// Tracks which routers a growing set of links has joined.
class Components {
 public:
  explicit Components(std::size_t routers);
  explicit Components(const Topology& topology);

  // False if they were joined already.
  bool join(Id a, Id z);
  Id root(Id router);
  std::size_t count() const { return count_; }

 private:
  std::vector<Id> parent_;
  std::size_t count_;
};

// Empty if the topology is connected, and otherwise a sentence that says what is cut off.
std::string describe_partition(const Topology& topology);

// Throws that sentence as an `input` error.
void require_connected(const Topology& topology);

}  // namespace interlock::fabric
