#pragma once

#include <nlohmann/json.hpp>

#include "engine/edits.hpp"
#include "engine/engine.hpp"
#include "sim/simulator.hpp"
#include "tests/engine/faulty_store.hpp"
#include "tests/support/manual_loop.hpp"

namespace interlock::testing {

using engine::Names;
using engine::TaskId;

// Thrown by a call that the engine will never answer, because its store has died or it waits for a lock.
struct Stuck {};

// An engine with a real store and simulated devices, on a clock of its own. Calls run it until they are
// answered.
class World final : private device::Drivers, private device::Driver {
 public:
  // Devices with no attributes, and a link between each two neighbours in the list.
  explicit World(const Names& names);
  ~World() override { engine_.reset(); }

  engine::Engine& engine() { return *engine_; }

  // Crashes the engine, and lets another recover.
  void restart();

  // Starts the work, and gives the place where its result will be.
  template <typename T>
  auto launch(Async<T> work) {
    auto slot = std::make_shared<std::variant<std::monostate, T, Error>>();
    engine_->spawn(keep(std::move(work), slot));
    return slot;
  }

  template <typename T>
  T wait(Async<T> work) {
    const auto slot = launch(std::move(work));
    const Time limit = loop.now() + std::chrono::minutes(10);
    while (slot->index() == 0) {
      if (!loop.run_one(limit)) throw Stuck();
    }
    if (const auto* error = std::get_if<Error>(&*slot)) throw Error(*error);
    return std::get<T>(std::move(*slot));
  }

  TaskId begin(const engine::Options& options = {}) { return wait(engine_->begin(options, caller)); }

  // Does "set NAME=VALUE", "link NAME=VALUE", "add", "remove", "rename NAME", "get NAME" or a device function
  // to the devices. Gives the values read, by device.
  Async<Json> start(TaskId task, std::string order, engine::Selector selector);
  Json act(TaskId task, const std::string& order, const Names& devices) {
    return wait(start(task, order, {.names = devices}));
  }

  // Each gives the task's report.
  Json commit(TaskId task);
  Json abort(TaskId task);
  Json roll_back(TaskId task, const engine::Remedy& remedy = {});
  Json release(TaskId task, const engine::Remedy& remedy = {});
  Json report(TaskId task) { return Json::parse(engine_->report(task, engine::Detail::steps)); }

  void fail_once(const std::string& device, const std::string& function) {
    devices.plant(device, function, {});
  }

  // The committed records, and the devices' own states.
  Json stored() const;
  Json actual(const Names& names);

  ManualLoop loop;
  FaultyStore store;
  sim::Simulator devices{loop, ":memory:"};
  engine::Caller caller;
  std::vector<TaskId> paged;
  Names reinstalled;  // The firmware that each undoing of `install` was told to put back.

 private:
  template <typename T, typename Slot>
  static Async<> keep(Async<T> work, Slot slot) {
    try {
      T value = co_await work;
      slot->template emplace<1>(std::move(value));
    } catch (const Error& error) {
      slot->template emplace<2>(error);
    }
  }

  device::Driver& choose(std::string_view, const network::Attributes&, const device::Function&,
                         const device::Access&) override {
    return *this;
  }

  std::size_t cap(const device::Access& access) const override { return devices.cap(access); }
  void run(device::Job job, Done done) override;

  std::unique_ptr<engine::Engine> engine_;
};

// "op:a,b op:a", for a report's rollback plan.
std::string plan_of(const Json& task);

}  // namespace interlock::testing
