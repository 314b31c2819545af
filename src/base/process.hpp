#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/time.hpp"

namespace interlock {

using Environment = std::map<std::string, std::string>;

Environment own_environment();

// What to start. No shell is involved: arguments reach the program as they are.
struct Launch {
  enum class Stream { inherit, pipe, discard, to_stderr };

  std::vector<std::string> arguments;      // The first is looked up in this process's PATH.
  std::optional<Environment> environment;  // By default, this process's.
  Path folder;                             // By default, this process's.
  Stream input = Stream::pipe;
  Stream output = Stream::pipe;
  Stream errors = Stream::pipe;
  bool own_session = true;  // Keeps the terminal's signals away, and lets signal() reach its children too.
};

// A child process, killed on destruction unless it has been waited for or detached. One thread at a time.
// A program that writes to children must ignore SIGPIPE.
class Process {
 public:
  // Throws an `unavailable` error if the program cannot be started.
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void signal(int number) const;

  // The exit status, or 128 plus the signal that ended it. Nothing if it still runs after `timeout`, or if a
  // signal interrupted the wait.
  std::optional<int> wait(Duration timeout);

  // Lets the child outlive this object and this process.
  void detach() { status_ = 0; }

  // This side of each Stream::pipe.
  Descriptor input, output, errors;

 private:
  pid_t pid_ = 0;
  bool own_session_;
  Descriptor exit_watch_;
  std::optional<int> status_;
};

struct Finished {
  std::optional<int> status;  // Nothing if it was killed for passing the timeout or kMaxProcessOutput.
  std::string output;
  std::string errors;
};

inline constexpr std::size_t kMaxProcessOutput = std::size_t{256} << 20;

// Starts a program, feeds it `input`, and collects what it writes until it exits.
Finished run_process(const Launch& launch, std::string_view input, Duration timeout);

}  // namespace interlock
