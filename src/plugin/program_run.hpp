#pragma once

#include <optional>
#include <string>
#include <vector>

#include "remote/backend.hpp"

namespace interlock::plugin {

// The words of a command, with those that name a file of the task's library pointing at a copy of it on disk.
// Throws an `input` error if there is no such program.
std::vector<std::string> locate_program(const remote::Request& request, std::vector<std::string> words);

// One run of a user's program for one device, with all that it is handed. It needs nothing of the request
// once it is made, so it can outlive it.
class ProgramRun {
 public:
  ProgramRun(remote::Request& request, const std::vector<std::string>& words, const std::string& function);

  // Has the program, and all that it starts, hold a lock on `file` while they run.
  void hold(const Path& file);

  Finished run(Duration timeout) const { return run_process(launch_, input_, timeout); }

 private:
  void offer_ssh(const remote::Endpoint& endpoint, const Json& given);
  std::string share(std::string_view content);

  std::vector<Descriptor> shared_;
  Launch launch_;
  std::string input_;
};

}  // namespace interlock::plugin
