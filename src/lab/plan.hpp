#pragma once

#include <string>
#include <vector>

#include "network/attributes.hpp"
#include "network/link.hpp"

namespace interlock::lab {

struct Device {
  std::string name;
  network::Attributes attributes;
};

struct Cable {
  network::Link link;
  network::Attributes attributes;
};

struct Port {
  std::string name;
  std::string address;  // One of a /31.
  std::size_t peer = 0;
  std::size_t peer_port = 0;
  bool up = true;
};

struct Node {
  std::string device;
  std::string id;  // Its host name, and the name of its namespace and its folder.
  bool host = false;
  int tier = 0;  // Hops from the edge: 0 for a host, 1 for a router at the edge.
  long asn = 0;
  std::string address;  // On its loopback.
  std::vector<Port> ports;
  std::vector<std::string> p4_switch;  // The arguments of its `interlock p4 switch`, if it runs one.
};

// What a lab is made of.
struct Plan {
  std::vector<Node> nodes;

  // Whether it is a Clos network, in which any two routers at the edge are joined by a path that goes up and
  // then down.
  bool layered = false;
};

inline constexpr std::size_t kMaxNodes = 1000;

// The loopbacks of routers that are not at the edge.
inline constexpr std::string_view kInnerLoopbacks = "10.255.0.0/16";

// Leaves out cables with an end that is not among the devices. Throws an `input` error past kMaxNodes.
Plan make_plan(const std::vector<Device>& devices, const std::vector<Cable>& cables);

bool is_host(const Device& device);

}  // namespace interlock::lab
