#pragma once

#include <functional>
#include <span>

#include "engine/core.hpp"

namespace interlock::engine {

// Carries one function to a list of devices, each through its own driver. Devices are named by their index.
class FanOut {
 public:
  using Indexes = std::vector<std::size_t>;

  // The record that a device is reached with. Null if it has been removed meanwhile.
  using RecordOf = std::function<const network::Record*(const std::string& device)>;

  // Adds what a particular action needs to a call that has its device and record.
  using Complete = std::function<void(std::size_t index, device::Call& call)>;

  // Returns false to stop once the calls that are running have ended.
  using Take = std::function<bool(std::size_t index, device::Reply& reply)>;

  // `job` has no calls. Throws an `input` error if a device has no driver.
  FanOut(Core& core, device::Job job, const Names& devices, RecordOf record_of);

  device::Job& job() { return job_; }
  const device::Driver& driver(std::size_t index) const { return *drivers_[index]; }
  Indexes all() const;

  // Calls that start nothing new on a device, as many at once as the drivers allow.
  Async<> ask(device::Action action, const Indexes& indexes, const Complete& complete, const Take& take);

  // Writes to the devices, which are the attempts of `step`: to one, then in waves that grow tenfold. Each
  // wave's intent is durable before it starts. Fills in and records each attempt's outcome before `take` sees
  // the reply, and calls `wave_ended` before the journal is next written. Throws if the journal cannot be
  // written or the task is interrupted; no further wave then starts.
  Async<> write(Task& task, std::size_t step, device::Action action, const Indexes& indexes,
                const Complete& complete, const Take& take, const std::function<void()>& wave_ended);

  // Makes sure that the given operations, by device, have ended. Throws a `refused` error if one may not
  // have.
  Async<> require_ended(const TextMap<std::string>& operations);

 private:
  Async<std::vector<device::Reply>> call_at_once(device::Action action, std::span<const std::size_t> indexes,
                                                 const Complete& complete);

  Core& core_;
  device::Job job_;
  const Names& devices_;
  RecordOf record_of_;
  std::vector<device::Driver*> drivers_;
  std::size_t cap_ = SIZE_MAX;
};

// Names a step's operation on its devices, uniquely also among workspaces.
std::string operation_name(const Task& task, std::size_t step);

// Puts a marker in the place of each value that an import could not resolve, so that none reaches a device.
network::Attributes attributes_for_driver(const network::Record& record);

// The device's links for Call::links.
std::string describe_links(const network::Draft& view, const std::string& device);

// Copies a reply's outcome, message and output.
void take_outcome(Attempt& attempt, device::Reply& reply);

// "push failed on 2 of 50 devices: a: why; b: why", or nothing if the step went wrong nowhere.
std::optional<std::string> describe_failures(const Step& step);

}  // namespace interlock::engine
