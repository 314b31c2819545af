#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace interlock::remote {

// Whether an attribute tells the server where to connect and as whom, which of its files to read, or what to
// run. Whoever can set one is in effect the server's administrator.
inline bool is_reserved(std::string_view attribute) {
  constexpr auto kNames = std::to_array<std::string_view>({"accept_new_host_keys",
                                                           "connection",
                                                           "defaults",
                                                           "driver",
                                                           "enable",
                                                           "enable_password",
                                                           "host",
                                                           "hostname",
                                                           "jump",
                                                           "jump_password",
                                                           "known_hosts",
                                                           "netns",
                                                           "passphrase",
                                                           "password",
                                                           "pathspace",
                                                           "port",
                                                           "ssh_config",
                                                           "ssh_key",
                                                           "sudo",
                                                           "username"});
  return std::ranges::count(kNames, attribute) > 0 || attribute.starts_with("ansible_") ||
         (attribute.starts_with("p4_") && attribute != "p4_program");
}

}  // namespace interlock::remote
