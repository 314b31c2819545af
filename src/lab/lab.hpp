#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "lab/plan.hpp"

namespace interlock::lab {

struct Options {
  bool bare = false;                 // No addresses and no routing.
  std::vector<std::string> daemons;  // For routers, besides zebra, staticd, bgpd and ospfd.
  bool p4 = false;                   // Routers that have a `p4_program` run it on their ports to hosts.
};

// Within the workspace: the ssh configuration under which each node's id reaches it.
inline constexpr std::string_view kSshConfiguration = ".interlock/lab/ssh_config";

// A node's role and, unless the lab is bare, its AS number and address.
Json describe(const Node& node, const Options& options);

// A workspace's lab, whether or not it is up. Its files are in .interlock/lab.
class Lab {
 public:
  explicit Lab(const Path& workspace);

  // Starts the nodes, and returns once they run and their routes have settled. If it throws, nothing is left.
  void start(const Plan& plan, const Options& options, Duration timeout) const;

  // Ends all that is left of the lab. False if nothing was running.
  bool stop() const;

  // Whether start() has finished and the lab still runs.
  bool is_up() const;

  // These throw an `input` error if the lab is not up or has no such device. The nodes come without ports.
  std::vector<Node> nodes() const;
  Node node(std::string_view device) const;

  // Process 1 of a node, whose namespaces are the node's. Nothing while it boots.
  std::optional<pid_t> init_of(std::string_view id) const;

  // Stays valid while the node reboots.
  Descriptor network_of(std::string_view id) const;

 private:
  void await_boot(const Plan& plan, Process& keeper, Duration timeout) const;

  Path workspace_;
  Path folder_;
};

}  // namespace interlock::lab
