#include "tests/simulation/fleet.hpp"

#include "base/error.hpp"

namespace interlock::simulation {
namespace {

using namespace std::chrono_literals;
using device::Action;
using device::Outcome;

// The part that a function writes, and the value.
std::pair<Unit::Part, std::string> effect_of(const std::string& function, const network::Record& record) {
  if (function == "push") return {Unit::config, configuration_of(record)};
  if (function == "upgrade")
    return {Unit::version, std::string(record.attributes.find("firmware").value_or(""))};
  if (function == "wipe") return {Unit::wiped, "on"};
  const bool on = function == "drain" || function == "alloc_ip" || function == "capture";
  const Unit::Part part = function.ends_with("drain") ? Unit::drained
                          : function.ends_with("_ip") ? Unit::address
                                                      : Unit::capturing;
  return {part, on ? "on" : ""};
}

}  // namespace

void Fleet::run(device::Job job, Done done) {
  checker_.called(job, cap_);
  const Duration lasts = 1ms + dice_.up_to(dice_.one_in(8) ? 400ms : 30ms);
  std::vector<device::Reply> replies;
  replies.reserve(job.calls.size());
  for (const device::Call& call : job.calls) replies.push_back(answer(job, call, lasts));
  timers_.push_back(loop_.after(
      lasts, [done = std::move(done), replies = std::move(replies)]() mutable { done(std::move(replies)); }));
}

device::Reply Fleet::answer(const device::Job& job, const device::Call& call, Duration lasts) {
  if (job.action == Action::perform || job.action == Action::undo) {
    device::Reply reply = write(job, call, lasts);
    checker_.answered(call, reply);
    return reply;
  }
  if (dice_.one_in(3 * weather_.device_fault)) {
    chronicle_.count("devices: unreachable");
    chronicle_.note("{}: cannot be reached, for {}", call.device, job.function.name);
    return {job.action == Action::probe ? Outcome::unknown : Outcome::failed, "cannot be reached"};
  }
  const Unit& unit = units_[std::string(unit_of(call.record))];
  if (job.action == Action::probe && unit.running && unit.running->name == call.operation) {
    chronicle_.count("devices: probes that found an operation running");
    return {Outcome::unknown};
  }
  if (job.action != Action::propose) return {Outcome::unchanged};
  const auto [part, value] = effect_of(job.function.name, call.record);
  return {.outcome = unit.state.at(part) == value ? Outcome::unchanged : Outcome::changed,
          .commands = job.function.name,
          .saved = std::string(kSecret) + unit.state.at(part),
          .proposal = std::string(kSecret) + value};
}

device::Reply Fleet::write(const device::Job& job, const device::Call& call, Duration lasts) {
  const bool undoes = job.action == Action::undo;
  chronicle_.count(undoes ? "devices: undoings" : "devices: writes");
  const std::string& order = undoes ? call.saved : call.proposal;
  Unit::Operation operation = {call.operation, effect_of(job.function.name, call.record).first,
                               order.substr(std::min(order.size(), kSecret.size())), true};
  device::Reply reply = {Outcome::changed};
  if (!dice_.one_in(weather_.device_fault)) {
    if (!undoes && operation.part == Unit::config) reply.learnt.notes.set("pushed", quote(operation.value));
  } else if (dice_.one_in(4)) {
    chronicle_.count("devices: refusals");
    reply = {.outcome = Outcome::failed, .message = "refused", .untouched = true};
    operation.takes_effect = false;
  } else if (dice_.one_in(2) || vouchers_.use_count() > 1) {
    operation.takes_effect = !dice_.one_in(3);
    chronicle_.count(operation.takes_effect ? "devices: failures after effect"
                                            : "devices: failures before effect");
    reply = {Outcome::failed, "failed"};
  } else {
    chronicle_.count("devices: unknown outcomes that went on running");
    operation.takes_effect = !dice_.one_in(3);
    reply = {Outcome::unknown, "no answer"};
    lasts += dice_.up_to(dice_.one_in(2) ? 1s : 10s);
  }
  chronicle_.note("{}: starts {}{} ({}), and will answer {} {}", call.device, undoes ? "undoing " : "",
                  job.function.name, call.operation, name_of(reply.outcome), reply.message);
  auto& unit = *units_.try_emplace(std::string(unit_of(call.record))).first;
  unit.second.running = std::move(operation);
  timers_.push_back(loop_.after(lasts, [this, &unit, name = call.operation] {
    if (unit.second.running && unit.second.running->name == name) end_operation(unit);
  }));
  return reply;
}

void Fleet::end_operation(Units::value_type& unit) {
  const Unit::Operation operation = *std::exchange(unit.second.running, std::nullopt);
  if (operation.takes_effect) unit.second.state.at(operation.part) = operation.value;
  chronicle_.note("unit {}: {} ends with {} = '{}'", unit.first, operation.name,
                  Unit::kParts.at(operation.part), unit.second.state.at(operation.part));
  checker_.devices_changed();
}

std::shared_ptr<void> Fleet::vouch() {
  chronicle_.count("operators: said that operations had ended");
  for (auto& unit : units_) {
    if (unit.second.running) end_operation(unit);
  }
  return vouchers_;
}

}  // namespace interlock::simulation
