// Whatever a task did and wherever it stopped, rolling it back leaves the store and the devices as they
// began. These few seeds run on SQLite and the shipped simulator; tests/simulation has the many.

#include <gtest/gtest.h>

#include <random>

#include "tests/engine/world.hpp"

namespace interlock::testing {
namespace {

struct Order {
  std::string text;
  Names devices;
};

const Names kFirstDevices = {"a", "b", "c", "d"};
const Names kEveryName = {"a", "b", "c", "d", "new0", "new1", "new2", "new3", "new4", "new5", "new6", "new7"};

template <typename Items>
auto pick(std::mt19937& random, const Items& items) {
  return items[random() % items.size()];
}

std::vector<Order> random_script(std::mt19937& random, bool structural) {
  const Names functions = {"drain",      "undrain",   "push",  "push", "upgrade",    "alloc_ip",
                           "dealloc_ip", "ping_test", "start", "halt", "atomic push"};
  Names present = kFirstDevices;
  std::vector<Order> script(1 + random() % 8);
  for (std::size_t i = 0; i < script.size(); ++i) {
    Order& order = script[i];
    std::ranges::sample(present, std::back_inserter(order.devices), 1 + random() % present.size(), random);
    const std::string fresh = "new" + std::to_string(i);
    const unsigned dice = random() % 20;
    if (dice < 5) {
      order.text =
          pick(random, Names{"set firmware=", "set mtu=", "link speed="}) + std::to_string(random() % 3);
    } else if (dice == 5 && structural) {
      order = {"add", {fresh}};
      present.push_back(fresh);
    } else if (dice <= 7 && structural && present.size() > 2) {
      order = {dice == 6 ? "remove" : "rename " + fresh, {order.devices[0]}};
      std::erase(present, order.devices[0]);
      if (dice == 7) present.push_back(fresh);
    } else {
      order.text = pick(random, functions);
    }
  }
  return script;
}

// A world in which an earlier task has left some devices drained, pushed and so on.
struct WorldWithPast {
  explicit WorldWithPast(std::mt19937& random) {
    const TaskId task = world.begin();
    for (const Order& order : random_script(random, false)) world.act(task, order.text, order.devices);
    EXPECT_EQ(world.commit(task)["state"], "committed");
    stored = world.stored();
    actual = world.actual(kEveryName);
  }

  void expect_as_before() {
    EXPECT_EQ(world.stored(), stored);
    EXPECT_EQ(world.actual(kEveryName), actual);
    EXPECT_EQ(world.engine().report_locks()["holders"].size(), 0);
  }

  World world{kFirstDevices};
  Json stored;
  Json actual;
};

std::string spell(const std::vector<Order>& script) {
  std::string text;
  for (const Order& order : script) text += order.text + " " + Json(order.devices).dump() + "; ";
  return text;
}

// Rolls back through whatever stands in the way: a failing undo, a restart, and going one device first.
void roll_back_awkwardly(World& world, TaskId id, std::mt19937& random) {
  Json task = world.report(id);
  if (task["state"] != "held") return;
  if (!task["rollback"].empty()) {
    const Json undo = pick(random, task["rollback"]);
    const std::string device = pick(random, undo["devices"]);
    if (undo["op"] != "restore" && random() % 2 == 0) {
      world.fail_once(device, undo["op"]);
      task = world.roll_back(id);
      ASSERT_EQ(task["state"], "held");
      ASSERT_TRUE(task.contains("setback"));
    }
    if (random() % 2 == 0) {
      const std::string plan = plan_of(task);
      world.restart();
      ASSERT_EQ(plan_of(world.report(id)), plan);
    }
    const auto renames = [](const Json& step) { return step["op"] == "rename"; };
    if (random() % 2 == 0 && std::ranges::none_of(Json(world.report(id)["steps"]), renames)) {
      task = world.roll_back(id, {engine::Selector{.names = {device}}});
    }
  }
  if (task["state"] == "held") task = world.roll_back(id);
  EXPECT_EQ(task["state"], "rolled-back");
}

TEST(RollbackProperty, FailureAtEachStep) {
  int held = 0;
  for (unsigned seed = 0; seed < 30 && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    WorldWithPast past(random);
    World& world = past.world;
    const std::vector<Order> script = random_script(random, true);
    for (std::size_t last = 0; last < script.size(); ++last) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(last) + " of " +
                   spell(script));
      const TaskId task = world.begin();
      for (std::size_t i = 0; i < last; ++i) world.act(task, script[i].text, script[i].devices);
      const std::string function = script[last].text == "atomic push" ? "push" : script[last].text;
      const std::string victim = pick(random, script[last].devices);
      if (function.find(' ') == std::string::npos && function != "add" && function != "remove") {
        world.fail_once(victim, function);
        EXPECT_THROW(world.act(task, script[last].text, script[last].devices), Error);
      } else {
        world.act(task, script[last].text, script[last].devices);
      }
      held += world.abort(task)["state"] == "held" ? 1 : 0;
      roll_back_awkwardly(world, task, random);
      past.expect_as_before();
    }
  }
  EXPECT_GT(held, 50);
}

// Runs the script to its commit, or its rollback, as far as the store lets it. Says if the commit was
// acknowledged.
bool run_until_struck(World& world, const std::vector<Order>& script, bool commit) {
  std::optional<TaskId> task;
  try {
    try {
      task = world.begin();
      for (const Order& order : script) world.act(*task, order.text, order.devices);
      if (commit) return world.commit(*task)["state"] == "committed";
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("the disk is full"), std::string::npos) << error.what();
    }
    if (task && world.abort(*task)["state"] == "held") world.roll_back(*task);
  } catch (const Stuck&) {
    EXPECT_TRUE(world.store.dead());
  }
  return false;
}

TEST(RollbackProperty, CrashOrFullDiskAtEachWrite) {
  using enum FaultyStore::Fault;
  int faults = 0;
  for (unsigned seed = 0; seed < 16 && !HasFailure(); ++seed) {
    const auto fault = std::array{refuse_once, refuse_from_then, die_before, die_after}[seed % 4];
    const bool commit = seed % 8 < 4;
    for (int write = 1; !HasFailure(); ++write, ++faults) {
      std::mt19937 random(seed);
      WorldWithPast past(random);
      World& world = past.world;
      const std::vector<Order> script = random_script(random, true);
      SCOPED_TRACE("seed " + std::to_string(seed) + ", write " + std::to_string(write) + " of " +
                   spell(script));
      const TaskId id = world.store.last_task() + 1;
      world.store.plant(fault, write);
      const bool acknowledged = run_until_struck(world, script, commit);
      if (!world.store.struck()) break;
      const bool dead = world.store.dead();
      world.store.heal();
      if (dead || write % 2 == 0) world.restart();
      world.loop.run_for(std::chrono::seconds(10));

      const Json task = world.store.task(id) ? world.report(id) : Json({{"state", "aborted"}});
      if (acknowledged) {
        EXPECT_EQ(task["state"], "committed");
      }
      if (task["state"] == "committed") {
        WorldWithPast undisturbed(random = std::mt19937(seed));
        ASSERT_TRUE(run_until_struck(undisturbed.world, script, true));
        EXPECT_EQ(world.stored(), undisturbed.world.stored());
        EXPECT_EQ(world.actual(kEveryName), undisturbed.world.actual(kEveryName));
      } else {
        if (task["state"] == "held") roll_back_awkwardly(world, id, random);
        past.expect_as_before();
      }
    }
  }
  EXPECT_GT(faults, 80);
}

}  // namespace
}  // namespace interlock::testing
