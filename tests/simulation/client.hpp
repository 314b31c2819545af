#pragma once

#include "tests/simulation/world.hpp"

namespace interlock::simulation {

// One request of a task.
struct Order {
  // get, set, promote, demote, add, remove, rename, link, or a device function.
  std::string verb;
  engine::Selector devices;
  std::string argument;  // The value to set, or the new name.
  bool atomic = false;
};

// A task as its client sees it. It tells the checker all that it asks and is answered.
class Client {
 public:
  Client(World& world, engine::Options options) : world_(world), options_(std::move(options)) {}

  Async<> begin();
  TaskId id() const { return id_; }

  // Throws as the engine does, and if a device function fails.
  Async<> run(const Order& order);

  // Commits, or aborts if there is a cause. Gives the report.
  Async<Json> end(std::optional<Error> cause);

 private:
  Async<Names> look(engine::Transaction& transaction, engine::AreaId area, const Order& order);
  Async<> edit(engine::Transaction& transaction, engine::AreaId area, const Order& order, const Names& names);
  Async<> apply(engine::Transaction& transaction, engine::AreaId area, const Order& order);

  World& world_;
  engine::Options options_;
  TaskId id_ = 0;
};

// Has the checker see a report from the engine, and parses it.
Json take_report(World& world, const std::string& report);

}  // namespace interlock::simulation
