#include <ranges>

#include "tests/simulation/actors.hpp"
#include "tests/simulation/client.hpp"

namespace interlock::simulation {
namespace {

using namespace std::chrono_literals;

engine::Remedy random_remedy(World& world) {
  Dice& dice = world.dice;
  engine::Remedy remedy = {.assume_ended = dice.one_in(15), .skip_irreversible = dice.one_in(2)};
  if (dice.one_in(3)) remedy.devices = {.names = dice.some(dice.one_in(2) ? kSpines : kLeaves, 3)};
  if (world.overrides && dice.one_in(4)) {
    remedy.override_rules = "an emergency";
    world.checker.allow_breaking_rules();
  }
  return remedy;
}

Async<Json> apply_remedy(World& world, TaskId task, const engine::Remedy& remedy, bool releases) {
  world.chronicle.note("task {}: a person asks to {} {}", task, releases ? "release" : "roll back",
                       fmt::join(remedy.devices ? remedy.devices->names : Names(), ","));
  if (releases) co_return take_report(world, co_await world.engine->release(task, remedy, world.caller));
  const std::shared_ptr<void> word = remedy.assume_ended ? world.fleet.vouch() : nullptr;
  world.checker.allow_undoing(task);
  Json report = take_report(world, co_await world.engine->roll_back(task, remedy, world.caller));
  if (report.contains("setback")) world.chronicle.count("rollback: stopped, with the task still held");
  co_return report;
}

bool is_open(const World& world, TaskId task) { return world.contents.tasks.at(task).open; }

}  // namespace

Async<> attend(World& world, TaskId task) {
  for (std::size_t tries = world.dice.below(5); tries > 0; --tries) {
    co_await world.sleep(world.dice.up_to(world.dice.one_in(2) ? 200ms : 3s));
    if (!is_open(world, task)) break;
    try {
      if (world.dice.one_in(5)) {
        co_await run_script(world, task);
      } else {
        const engine::Remedy remedy = random_remedy(world);
        co_await apply_remedy(world, task, remedy, world.dice.one_in(3));
      }
    } catch (const Error& error) {
      world.chronicle.note("task {}: the person gets the error: {}", task, error.what());
    }
  }
}

Async<> meddle(World& world) {
  const std::vector<store::TaskRow> open = world.disk.open_tasks();
  if (open.empty() || world.dice.one_in(4)) {
    const engine::Selector spines = {"s.*"};
    const engine::Invocation test = {"ping_test"};
    const Time asked = world.loop.now();
    co_await world.engine->read_devices(spines, test, world.caller);
    world.chronicle.require(world.loop.now() - asked < 2s, kProgress, "a test had to wait");
    co_return;
  }
  const TaskId task = world.dice.pick(open).id;
  const Error cause(Error::Kind::failed, "cancelled by a person");
  world.chronicle.note("task {}: a person cancels it", task);
  take_report(world, co_await world.engine->cancel(task, cause));
  world.chronicle.count("operators: cancellations");
}

// The newest goes first, since it may have taken over an older one. Nothing but a rule may now stop a
// rollback.
Async<> clear_up(World& world) {
  const std::vector<store::TaskRow> open = world.disk.open_tasks();
  const engine::Remedy everything = {.skip_irreversible = true};
  for (const store::TaskRow& row : open | std::views::reverse) {
    if (!is_open(world, row.id)) continue;
    const Json report = co_await apply_remedy(world, row.id, everything, false);
    if (!is_open(world, row.id)) continue;
    const std::string setback = report.value("setback", "");
    world.chronicle.require(setback.find("rule") != std::string::npos, kProgress,
                            "task {} cannot be rolled back: {}", row.id, setback);
    world.chronicle.count("rules: rollbacks that they stopped for good");

    const engine::Remedy anyhow = {.override_rules = "nothing else is left"};
    world.checker.allow_breaking_rules();
    co_await apply_remedy(world, row.id, anyhow, true);
  }
}

}  // namespace interlock::simulation
