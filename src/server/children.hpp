#pragma once

#include <list>
#include <map>
#include <nlohmann/json.hpp>

#include "base/async.hpp"
#include "base/json.hpp"
#include "base/process.hpp"

namespace interlock::server {

// A command of Interlock's own, on files that a request brought.
struct Errand {
  std::string user;
  std::map<std::string, std::string> files;  // By a path that stays below the errand's own folder.
  std::vector<std::string> arguments;        // In which a leading @ stands for that folder.
  std::shared_ptr<const std::string> token;  // For one that calls the server.
  std::optional<Duration> time_limit;
  std::string result_file;  // To read when it has ended.
  std::string tag;          // To stop it by.
};

// Runs errands in child processes, with bounds on their number and memory, so that no text that is sent to
// the server can stall or crash it.
class Children {
 public:
  struct Result {
    Json answer;  // What it printed, with no trace of the folder.
    std::string file;
  };

  Children(Loop& loop, Path workspace) : loop_(loop), workspace_(std::move(workspace)) {}

  // Throws an `unavailable` error if run() would, for want of room.
  void require_room(const std::string& user) const;

  // Throws a `failed` error if the child is stopped or passes a limit.
  Async<Result> run(Errand errand);

  void stop(const std::string& tag, const std::string& reason);

  // Also refuses any more.
  void stop_all();

 private:
  struct Child {
    void stop(const std::string& reason);

    const Errand* errand;
    const Process* process;
    std::string stopped_because;
  };

  Launch launch_of(const Errand& errand, const Path& folder) const;

  Loop& loop_;
  Path workspace_;
  std::list<Child> running_;
  bool closed_ = false;
};

// {"diagnostics": [{"file", "line", "column", "message"}]}, from the message of an error in one of the
// errand's files. Of any other error it has only the message.
std::string diagnostics_of(std::string_view message, const std::map<std::string, std::string>& files);

}  // namespace interlock::server
