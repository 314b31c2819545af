// The real planner makes the waves. Running them is done here, as src/workflow does it over HTTP: the steps
// of a wave with one action are one task, which is rolled back if it fails, and a failure stops the plan.

#include "network/link.hpp"
#include "planner/plan.hpp"
#include "sfp/parser.hpp"
#include "tests/simulation/actors.hpp"
#include "tests/simulation/client.hpp"

namespace interlock::simulation {
namespace {

// By action, the devices.
using Wave = std::map<std::string, Names>;

constexpr std::string_view kUpgrade = R"(
class Spine {{
  drained false
  firmware 0
  action drain {{ precondition {{ $this.drained false }} postcondition {{ $this.drained true }} }}
  action undrain {{ precondition {{ $this.drained true }} postcondition {{ $this.drained false }} }}
  action upgrade {{ precondition {{ $this.drained true }} postcondition {{ $this.firmware {0} }} }}
}}
devices "s.*" as Spine
constraint goal {{ forall (d in devices "{1}") {{ $d.firmware {0} $d.drained false }} }}
{2})";

sfp::Site committed_site(const Contents& contents) {
  sfp::Site site;
  for (const auto& [name, record] : contents.devices()) site.devices.push_back({name, record.attributes});
  for (const auto& [key, record] : contents.links()) {
    const network::Link link = network::Link::from_key(key);
    site.links.push_back({link.label(), link.a_end, link.z_end, record.attributes});
  }
  return site;
}

std::vector<Wave> plan_upgrade(World& world, const std::string& firmware) {
  sfp::Program program;
  const Names spines = world.dice.some(kSpines, kSpines.size());
  sfp::parse_text(program, "upgrade.sfp",
                  fmt::format(kUpgrade, firmware, fmt::join(spines, "|"), text_of(world.rules)));
  for (sfp::Constraint& rule : program.globals) rule.is_rule = true;
  const sfp::Site site = committed_site(world.contents);
  const sfp::Model model(program, &site);
  const planner::Plan plan = planner::solve(model, {});
  world.chronicle.require(plan.status == planner::Plan::Status::solved, kProgress, "there is no plan: {}",
                          plan.reason);
  std::vector<Wave> waves(plan.waves());
  for (const planner::Plan::Step& step : plan.steps)
    waves[step.wave - 1][program.spelling(step.action->name)].push_back(
        model.objects()[step.bindings[0]].name);
  return waves;
}

Async<> run_batch(World& world, std::vector<Order> orders, std::function<void(bool)> done) {
  const engine::Options options = {
      .name = "plan", .roll_back_on_failure = true, .lock_timeout = std::chrono::seconds(5)};
  Client client(world, options);
  std::optional<Error> cause;
  try {
    co_await client.begin();
    for (const Order& order : orders) co_await client.run(order);
  } catch (const Error& error) {
    cause = error;
  }
  if (client.id() == 0) co_return done(false);
  try {
    const Json report = co_await client.end(cause);
    done(report["state"] == "committed");
  } catch (const Error& error) {
    world.chronicle.require(false, kProgress, "task {} cannot be ended: {}", client.id(), error.what());
  }
}

}  // namespace

Async<> run_plan(World& world) {
  const std::string firmware = world.fresh_value();
  const std::vector<Wave> waves = plan_upgrade(world, firmware);
  world.chronicle.count("plans: made");
  for (const Wave& wave : waves) {
    world.chronicle.count("plans: waves run");
    std::vector<Pending<bool>> batches;
    for (const auto& [action, devices] : wave) {
      std::vector<Order> orders = {{action, {.names = devices}}};
      if (action == "upgrade") orders.insert(orders.begin(), {"set", {.names = devices}, firmware});
      world.engine->spawn(run_batch(world, std::move(orders), batches.emplace_back(world.loop).deliverer()));
    }
    for (Pending<bool>& batch : batches) {
      const bool committed = co_await batch;
      if (!committed) co_return;
    }
  }
  world.chronicle.count("plans: carried out to the end");
}

}  // namespace interlock::simulation
