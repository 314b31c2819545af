#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "device/job.hpp"
#include "lock/claim.hpp"
#include "network/change.hpp"

namespace interlock::engine {

// One device's part in a step.
struct Attempt {
  std::string device;
  device::Outcome outcome = device::Outcome::not_attempted;
  bool started = false;    // Its intent is in the journal.
  bool untouched = false;  // It failed, and certainly changed nothing.
  bool idle = false;       // The device was already as the step would leave it.
  std::string commands;
  std::string message;
  std::string output;
  std::string saved;

  bool touched() const { return started && !untouched; }
  bool went_wrong() const {
    return outcome == device::Outcome::failed || outcome == device::Outcome::unknown;
  }
};

// One request for locks, and its answer.
struct Locking {
  std::vector<lock::Claim> claims;
  bool granted = false;
  Time asked;
  Time answered;
};

// One entry in a task's history.
struct Step {
  enum class Role {
    work,    // What the task itself did.
    undo,    // Part of a rollback. It undoes the step `undoes` on its devices.
    settle,  // Its devices left the task. `op` is "commit", "release", "roll-back" or "take-over".
    borrow,  // Its devices came from a held task. `changes` are that task's writes to them.
  };

  // How far an atomic step has got.
  enum class Stage { plain, provisional, decided, confirmed };

  Role role = Role::work;
  rollback::Kind kind = rollback::Kind::edit;
  std::string op;
  std::string undo;  // The op that undoes it.
  Json arguments = Json::object();
  std::string by;  // Who asked, where that is not the task itself.
  Time at;
  std::size_t undoes = 0;
  Stage stage = Stage::plain;
  std::vector<Attempt> attempts;
  std::vector<network::Change> changes;  // An addition's `after` is kept in the journal only.

  void add_devices(const std::vector<std::string>& devices, device::Outcome outcome) {
    attempts.reserve(devices.size());
    for (const std::string& device : devices) attempts.push_back({device, outcome});
  }
};

}  // namespace interlock::engine
