#pragma once

#include "engine/fan_out.hpp"
#include "engine/transaction.hpp"

namespace interlock::engine {

// One run of a device function by a task, which holds the devices unless the function only reads.
class Application {
 public:
  Application(Core& core, Task& task, const device::Function& function, Invocation invocation,
              const Names& devices);

  Async<Transaction::Applied> run();

 private:
  const Step& step() const { return task_.log.steps()[step_]; }
  void begin_step();

  Async<> read();
  Async<> write();
  Async<> keep_rules();
  Async<> propose();
  Async<> perform();
  void predict();

  void add_links(std::size_t index, device::Call& call);
  bool peers_changed() const;
  void learn(std::size_t index, network::Record patch);
  void record_learnt();

  // Counts a failure, and says whether the task's budget allows it.
  bool tolerates(std::size_t index);
  bool within_budget() const;

  // Gives up on the devices that failed, or throws if they are too many.
  void settle_failures();

  Core& core_;
  Task& task_;
  const device::Function& function_;
  Invocation invocation_;
  const Names& devices_;
  std::optional<FanOut> fan_out_;
  std::size_t step_ = 0;

  FanOut::Indexes ready_;  // The devices with a proposal.
  std::vector<std::string> proposals_;
  TextMap<network::Attributes> peers_seen_;  // As committed when templates were given them.
  TextSet peers_read_;
  std::vector<network::Change> learnt_;
  Names failed_;
  bool refused_ = false;
};

}  // namespace interlock::engine
