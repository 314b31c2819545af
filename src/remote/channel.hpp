#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/process.hpp"
#include "interlock/error.hpp"

namespace interlock::remote {

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline deadline_in(Duration time) { return std::chrono::steady_clock::now() + time; }
inline Duration time_until(Deadline deadline) {
  return std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now());
}

// The other side went away or took too long, so what was sent may or may not have happened.
class NoAnswer : public Error {
 public:
  explicit NoAnswer(const std::string& message) : Error(Kind::unavailable, message) {}
};

// A conversation with a child process over its standard streams. The child is killed with the channel.
// Whatever takes a deadline throws NoAnswer when that passes or the child ends.
class Channel {
 public:
  // `peer` names the other side in messages.
  Channel(const Launch& launch, std::string peer);
  virtual ~Channel() = default;

  void send(std::string_view bytes, Deadline deadline);

  // Takes what comes before the next `delimiter`, and drops the delimiter.
  std::string receive_until(std::string_view delimiter, Deadline deadline);
  std::string receive(std::size_t count, Deadline deadline);

  // Waits until there is something to receive.
  void await(Deadline deadline);

  // False once the child has closed its output.
  bool open();

  // The end of what the child wrote to standard error.
  const std::string& errors() const { return errors_; }

  Process& process() { return process_; }

 private:
  void exchange(std::string_view& unsent, Duration timeout);
  void advance(std::string_view& unsent, Deadline deadline);
  void receive_more(Deadline deadline);
  std::string take(std::size_t count, std::size_t dropped);

  Process process_;
  std::string peer_;
  std::string received_;
  std::size_t taken_ = 0;
  std::string errors_;
};

}  // namespace interlock::remote
