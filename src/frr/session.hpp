#pragma once

#include <memory>
#include <string>

#include "remote/connections.hpp"
#include "remote/ssh.hpp"

namespace interlock::frr {

struct Ran {
  int status = 0;
  std::string output;  // Standard error too.
};

// A shell on a router, with a vtysh waiting beside it. Starting ssh costs a hundred times what a command
// does, and starting vtysh fifty times, so both are kept from call to call.
//
// A script may use:
//   privileged COMMAND...  runs it under sudo and in the network namespace, as the settings say
//   frr OPTION...          runs a new vtysh, likewise and in the pathspace
//   vty COMMAND            hands one command to the waiting vtysh; see start_vtysh()
//   $scratch               a private folder, which goes with the session
class Session final : public remote::Connection {
 public:
  // The start of a session for these settings. It holds a secret if sudo needs one.
  static std::string preamble(const remote::Endpoint& endpoint);

  Session(const remote::Ssh& ssh, const std::string& preamble, remote::Deadline deadline);

  bool usable(remote::Deadline deadline) override;

  // Runs the script to its end, even if the connection is lost meanwhile. Throws NoAnswer, and is then no
  // longer usable.
  Ran run(const std::string& script, remote::Deadline deadline);

  // Makes sure that `vty` has a vtysh to talk to.
  void start_vtysh(remote::Deadline deadline);

  // Has the next start_vtysh() start a new one, which will know of daemons that have come or gone.
  void retire_vtysh() { vtysh_waits_ = false; }

  // What vtysh answered, out of what `vty` printed. Nothing if vtysh has gone.
  std::optional<std::string> answer_in(std::string_view printed);

 private:
  Ran exchange(const std::string& lines, remote::Deadline deadline);

  std::unique_ptr<remote::Channel> channel_;
  std::string mark_;
  bool vtysh_waits_ = false;
};

}  // namespace interlock::frr
