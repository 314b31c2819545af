#include "tests/simulation/actors.hpp"
#include "tests/simulation/client.hpp"

namespace interlock::simulation {
namespace {

using namespace std::chrono_literals;

engine::Selector random_devices(World& world, bool leaves) {
  Dice& dice = world.dice;
  if (dice.one_in(8)) return {.pattern = leaves ? "l.*" : dice.pick({"s.*", "[ls].*"})};
  if (dice.one_in(16)) {
    engine::Selector selector = {.pattern = leaves ? "l.*" : "[ls].*"};
    selector.filter.where.set("role", dice.pick({R"("primary")", R"("backup")"}));
    return selector;
  }
  Names names;
  for (const auto& device : world.contents.devices()) {
    if (device.first[0] == (leaves ? 'l' : 's')) names.push_back(device.first);
  }
  if (names.empty() || (leaves && dice.one_in(10))) names = kLeaves;
  return {.names = dice.some(names, leaves ? 3 : 2)};
}

// An order that changes which leaves there are. `focus` follows it.
Order random_rebuilding(World& world, engine::Selector& focus, bool on_leaves) {
  Order order = {world.dice.pick({"add", "remove", "rename", "link"}),
                 on_leaves ? focus : random_devices(world, true), world.dice.pick(kLeaves)};
  if (world.contents.devices().contains(order.argument)) order.argument = world.dice.pick(kLeaves);
  if (order.verb == "add")
    order.devices =
        world.dice.one_in(2) ? engine::Selector{"l.*"} : engine::Selector{.names = {order.argument}};
  order.devices.create = order.verb == "add";
  if (order.verb != "link")
    focus =
        order.verb == "remove" ? random_devices(world, true) : engine::Selector{.names = {order.argument}};
  return order;
}

std::vector<Order> random_orders(World& world, std::optional<engine::Selector> first) {
  Dice& dice = world.dice;
  bool on_leaves = !first && dice.one_in(2);
  engine::Selector focus = first ? *first : random_devices(world, on_leaves);
  if (dice.one_in(5))
    return {{"drain", focus}, {"set", focus, world.fresh_value()}, {"push", focus}, {"undrain", focus}};
  std::vector<Order> orders;
  for (std::size_t length = 1 + dice.below(7); orders.size() < length;) {
    if (dice.one_in(3)) {
      on_leaves = dice.one_in(2);
      focus = random_devices(world, on_leaves);
    }
    if (dice.one_in(on_leaves ? 5 : 25)) {
      orders.push_back(random_rebuilding(world, focus, on_leaves));
      on_leaves |= orders.back().verb != "link";
      continue;
    }
    Order order = {dice.pick({"get",   "get",     "set",      "set",        "set",       "promote", "demote",
                              "drain", "drain",   "drain",    "undrain",    "undrain",   "push",    "push",
                              "push",  "upgrade", "alloc_ip", "dealloc_ip", "ping_test", "capture", "stop"}),
                   focus};
    if (dice.one_in(50)) order.verb = "wipe";
    if (order.verb == "set") order.argument = world.fresh_value();
    order.atomic = order.verb == "push" && dice.one_in(3);
    order.devices.snapshot = order.verb == "get" && dice.one_in(2);
    orders.push_back(std::move(order));
  }
  return orders;
}

engine::Options random_options(World& world, std::optional<TaskId> takes_over) {
  Dice& dice = world.dice;
  engine::Options options = {.name = dice.pick({"short", "long"}),
                             .dry_run = !takes_over && dice.one_in(20),
                             .urgent = dice.one_in(10),
                             .roll_back_on_failure = dice.one_in(4),
                             .assume_ended = dice.one_in(30),
                             .failure_budget = dice.one_in(5) ? 1 + dice.below(2) : 0,
                             .lock_timeout = dice.pick<Duration>({300ms, 10s, 30s, 15min}),
                             .takes_over = takes_over,
                             .each = dice.one_in(20) ? 1 + dice.below(2) : 0};
  if (dice.one_in(10)) options.lease = 1s;
  if (world.overrides && dice.one_in(4)) {
    options.override_rules = "an emergency";
    world.checker.allow_breaking_rules();
  }
  return options;
}

// Some of the devices that a held task would roll back.
std::optional<engine::Selector> devices_of_held(World& world, TaskId task) {
  const Json plan = Json::parse(world.engine->report(task, engine::Detail::summary)).at("rollback");
  if (plan.empty()) return std::nullopt;
  return engine::Selector{.names = world.dice.some(world.dice.pick(plan).at("devices").get<Names>(), 3)};
}

Async<Json> run_once(World& world, const engine::Options& options, const std::vector<Order>& orders) {
  Client client(world, options);
  co_await client.begin();
  std::optional<Error> cause;
  for (const Order& order : orders) {
    if (world.dice.one_in(2)) co_await world.sleep(world.dice.up_to(options.lease ? 1500ms : 100ms));
    try {
      co_await client.run(order);
    } catch (const Error& error) {
      world.chronicle.note("task {}: gets the error: {}", client.id(), error.what());
      // Some scripts catch errors and carry on.
      if (!world.dice.one_in(4)) cause = error;
    }
    if (cause) break;
  }
  if (!cause && world.dice.one_in(6)) cause = Error(Error::Kind::failed, "the script failed");
  co_return co_await client.end(cause);
}

}  // namespace

Async<> run_script(World& world, std::optional<TaskId> takes_over) {
  engine::Options options = random_options(world, takes_over);
  const std::vector<Order> orders =
      random_orders(world, takes_over ? devices_of_held(world, *takes_over) : std::nullopt);
  const std::shared_ptr<void> word = options.assume_ended ? world.fleet.vouch() : nullptr;
  for (int runs = 0; runs < 3; ++runs) {
    const Json report = co_await run_once(world, options, orders);
    if (report["state"] == "aborted" && report.contains("failure") && report["failure"]["kind"] == "retry") {
      world.chronicle.count("tasks: run again");
      options.retry_of = report["id"];
    } else if (report["state"] == "committed" && options.each > 0 && report["batch"]["remaining"] > 0) {
      world.chronicle.count("tasks: later batches of a rollout");
      options.retry_of.reset();
      options.follows = report["id"];
    } else {
      break;
    }
  }
}

}  // namespace interlock::simulation
