#pragma once

#include <memory>
#include <string>

#include "config/editor.hpp"
#include "frr/session.hpp"

namespace interlock::frr {

// One router, for the length of one call. It connects when it is first used.
class Router final : public config::Device {
 public:
  Router(remote::Request& request, remote::Connections& connections)
      : request_(request), connections_(connections) {}

  // Runs a script (see Session) that only reads, or one that writes. A write counts as the call's operation.
  Ran look(const std::string& script);
  Ran write(const std::string& script);

  // The answer to one of Interlock's own `show` commands. show_json() gives null if no daemon answers.
  std::string show(const std::string& command);
  Json show_json(const std::string& command);

  // True only if the call's operation is over, or has not started and now never will.
  bool operation_is_over();

  // Whether the session that is open still answers, and its end.
  bool still_connected();
  void disconnect() { session_.reset(); }

  // For after something that may have started or stopped FRR's daemons.
  void forget_daemons();

  // A write's answer can be lost. So from keep_outcome() on, each leaves the running configuration in a
  // private file on the router, for left_by(), until drop_outcome().
  void keep_outcome(const std::string& write);
  void drop_outcome(const std::string& write);
  std::optional<std::string> left_by(const std::string& write) override;

  std::string read() override;
  std::string send(const std::vector<std::string>& commands) override;
  void save() override;
  std::vector<config::Line> negations(const std::vector<config::Line>& lines) override;
  void check(const config::Edit& edit) override;

  remote::Request& request() const { return request_; }

 private:
  Session& session();
  std::string operation_file() const;
  std::string lock_operation() const;
  std::string keeping(std::string_view show) const;
  std::string fact(const std::string& name, const std::function<std::string()>& find);

  remote::Request& request_;
  remote::Connections& connections_;
  std::shared_ptr<Session> session_;
  std::string outcome_file_;
  std::size_t lines_read_ = 0;
  std::optional<std::string> read_back_;  // The running configuration, if it came with the last answer.
};

// A command that puts `text` in $scratch/NAME without showing it in any process's arguments.
std::string scratch_file(std::string_view name, std::string_view text);

// Waits a moment. False if that would pass `deadline`.
bool pause(Duration time, remote::Deadline deadline);

}  // namespace interlock::frr
