#pragma once

#include <map>
#include <string>
#include <vector>

#include "device/job.hpp"
#include "p4/cost/analysis.hpp"
#include "p4switch/image.hpp"

namespace interlock::p4switch {

struct Ruling {
  bool passed = false;
  std::string reason;  // Fit for the user, either way.
  std::string image;   // As JSON, if it passed and the device has a `p4_socket`.
};

// The P4 program that a job would give a device: its argument `p4_program` or `program`, else the attribute
// `p4_program`.
std::optional<std::string> program_for(const device::Job& job, const device::Call& call);

// Holds programs against the `p4_*` attributes of devices. One thread at a time.
class Judge {
 public:
  // A ruling for each call. One that has no program passes.
  std::vector<Ruling> rule(const device::Job& job);

 private:
  Ruling rule_on(const Json& settings, const Path& workspace);

  std::map<std::string, Json> verdicts_;  // By the settings and the contents of every file that they lead to.
};

}  // namespace interlock::p4switch
