#pragma once

#include <memory>
#include <string>
#include <vector>

#include "remote/channel.hpp"
#include "remote/endpoint.hpp"

namespace interlock::remote {

// Logs in to one device with the `ssh` program, under the user's own configuration. The key of every host on
// the way is checked before a credential is sent, whatever that configuration says.
// A session ends when its input closes, so none outlives this process.
class Ssh {
 public:
  // `default_port` applies where the settings name none. With neither, ssh's configuration decides.
  explicit Ssh(const Endpoint& endpoint, std::optional<int> default_port = std::nullopt);

  // Equal where one's session may serve the other: the same host, credentials and trusted keys. It holds
  // secrets.
  std::string identity() const;

  // Each returns once the other side has begun to speak. If it cannot, it throws an `unavailable` error that
  // names the cause.
  std::unique_ptr<Channel> open_subsystem(const std::string& name, Deadline deadline) const;
  std::unique_ptr<Channel> open_command(const std::string& command, Deadline deadline) const;

  // For a caller that starts ssh itself. `answers` must stay open until ssh has logged in.
  struct Login {
    Launch launch;
    std::vector<Descriptor> answers;
  };
  Login login(const std::vector<std::string>& options, const std::string& command) const;

  // Why a login failed, from what ssh wrote to standard error.
  static std::string explain(std::string_view errors);

 private:
  std::unique_ptr<Channel> open(const Launch& launch, Deadline deadline) const;

  const device::Access& access_;
  std::string host_;
  std::vector<std::string> options_;
  std::string configuration_;
  std::vector<Path> trusted_files_;
  std::map<std::string, std::string> answers_;  // To ssh's prompts, by the name of their setting.
};

}  // namespace interlock::remote
