#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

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

  // Shell that is run around an exchange with vtysh. If `before` fails, nothing is asked.
  struct Around {
    std::string before = ":";
    std::string after = ":";
  };

  // What the waiting vtysh says to each command, in one round trip. If it has gone, or the daemons have
  // changed since it started, there are fewer answers than commands, and the next call starts another.
  std::vector<std::string> ask(const std::vector<std::string>& commands, const Around& around,
                               remote::Deadline deadline);

  // Starts the waiting vtysh unless there is one.
  void start_vtysh(remote::Deadline deadline);
  void retire_vtysh();

  const std::string& scratch() const { return scratch_; }

  // For what holds as long as the same daemons run. It is emptied with the waiting vtysh.
  std::map<std::string, std::string> facts;

 private:
  std::vector<std::string> answers_in(std::string_view printed) const;
  Ran exchange(const std::string& lines, remote::Deadline deadline);

  std::unique_ptr<remote::Channel> channel_;
  std::string mark_;
  std::string scratch_;
  remote::Deadline last_heard_;
  bool vtysh_waits_ = false;
  bool vtysh_checked_ = false;  // Against the daemons, during this call.
};

}  // namespace interlock::frr
