#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/time.hpp"
#include "lock/claim.hpp"

namespace interlock::schedule {

// The tasks that a network saw, or might see.
struct Trace {
  struct Claim {
    std::size_t region = 0;  // An index into `regions`.
    lock::Mode mode = lock::Mode::shared;
  };

  // A task asks for all of a stage's claims at once, works, and goes on to the next stage, keeping its locks.
  struct Stage {
    std::vector<Claim> claims;
    Duration work{};
  };

  struct Task {
    std::string id;
    std::string name;
    Duration arrival{};
    bool urgent = false;
    std::vector<Stage> stages;

    Duration work() const;
  };

  std::vector<Task> tasks;
  std::vector<region::Region> regions;

  // The index of a pattern's region, which is compiled and added if it is new.
  std::size_t region_for(const std::string& pattern);

 private:
  std::unordered_map<std::string, std::size_t> by_pattern_;
};

// Reads the first `limit` tasks of a CSV file. Throws an `input` error that gives the line and the cause.
Trace read_trace(std::string_view text, std::string_view file,
                 std::size_t limit = std::numeric_limits<std::size_t>::max());

std::string write_trace(const Trace& trace);

// A trace, and the names of the devices that it runs on.
struct Workload {
  Trace trace;
  std::vector<std::string> devices;
};

}  // namespace interlock::schedule
