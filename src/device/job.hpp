#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "device/library.hpp"
#include "network/record.hpp"

namespace interlock::device {

// What the engine asks of a driver. A write is `propose` on every device, then the journal, then `perform`.
enum class Action {
  read,     // Run a test or an observing function. Changes nothing on the device.
  propose,  // Save what undoing will need, and work out the commands. Changes nothing on the device.
  perform,  // Carry out the proposal, and read back to confirm it.
  confirm,  // Make a `perform` of an atomic job permanent. May be repeated, also after a restart.
  undo,     // Put back what was saved, and read back to confirm it. May be repeated, also after a restart.
  probe,    // Answer `unchanged` if Call::operation is certainly no longer running, else `unknown`.
};

enum class Outcome {
  not_attempted,
  unchanged,  // Of a proposal: the device is already as the function would leave it.
  changed,
  failed,
  unknown,  // It was sent, and may have taken effect or still be running.
};

constexpr bool succeeded(Outcome outcome) {
  return outcome == Outcome::unchanged || outcome == Outcome::changed;
}

std::string_view name_of(Outcome outcome);
Outcome outcome_named(std::string_view name);

// How the person behind a request reaches devices. Held in memory only.
struct Access {
  Path workspace;
  Json settings = Json::object();  // interlock.yaml.
  Environment environment;         // The caller's: for secrets by reference, and for the ssh agent.
};

// One device's part of a job.
struct Call {
  std::string device;
  network::Record record;  // As the task sees it.

  // For a driver that needs_links(), with `read` and `propose`: a JSON array of
  // {"port", "attributes", "peer": {"name", "port", "attributes"}}.
  std::string links;

  // Names a `perform` or `undo` uniquely, in [a-z0-9-]. A `probe` or `confirm` names the one that it is
  // about.
  std::string operation;

  std::string saved;     // Reply::saved of the proposal, with `perform`, `confirm` and `undo`.
  std::string proposal;  // Reply::proposal, with `perform`.
  std::string assumed;   // In a dry run: Reply::predicted of the last proposal for this device, if any.
  bool dry_run = false;  // Of a proposal: nothing will be performed, and Reply::predicted is wanted.

  // With `propose` and `undo` of a function that has a `run`: see engine::attributes_to_restore().
  // `record` stays as the step left it, so that the device is reached in the same way.
  network::Attributes restored;
};

struct Job {
  Action action = Action::read;
  Function function;  // With `undo`, the function being undone. Function::timeout bounds each call.
  Json arguments = Json::object();
  bool atomic = false;  // A `perform` stays provisional, where the device can do that, until `confirm`.
  std::shared_ptr<const Library> library;
  std::shared_ptr<const Access> access;
  std::vector<Call> calls;
};

// Only `saved`, `proposal` and `predicted` may hold the value of a secret.
struct Reply {
  Outcome outcome = Outcome::not_attempted;
  std::string message;     // Why it failed or is unknown.
  std::string output;      // Of a read: what the device answered.
  std::string commands;    // Of a proposal or an undo: exactly what is sent, a command to a line.
  bool refused = false;    // Of a failed proposal: a check forbids it, so no failure budget covers it.
  bool untouched = false;  // Of a failed write: it is certain that the device was not changed.

  std::string saved;      // Kept privately and durably until the task ends. Must be UTF-8.
  std::string proposal;   // Kept in memory until `perform`.
  std::string predicted;  // The state that performing would leave, for later steps of a dry run.

  std::vector<std::string> peers_read;  // Of a proposal: neighbours whose attributes it depends on.
  network::Record learnt;               // Of a `perform` or an observing read: a patch for the record.
};

}  // namespace interlock::device
