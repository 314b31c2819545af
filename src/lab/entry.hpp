#pragma once

#include <string>
#include <vector>

#include "lab/lab.hpp"

// Ways into a running lab.
namespace interlock::lab {

// While it lives, the sockets that this thread opens belong to a node's network.
class Visit {
 public:
  Visit(const Lab& lab, std::string_view id);
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

 private:
  Descriptor home_;
};

// Runs a command on a device, in the caller's folder.
Launch launch_on(const Lab& lab, std::string_view device, const std::vector<std::string>& command);

// Connects to a port on a node's loopback, and passes the socket on as ssh's ProxyUseFdpass expects.
void pass_connection(const Lab& lab, std::string_view id, int port);

}  // namespace interlock::lab
