// Looking at simulated devices, and making them misbehave.

#include "server/driver_registry.hpp"
#include "server/services.hpp"

namespace interlock::server {
namespace {

// A device that a held task added, or that has left the inventory, can still be there.
sim::Simulator& simulator_of(Services& services, const Request& request, const engine::Caller& caller) {
  const std::string& name = request.subject;
  request.principal->check_device(name);
  const network::Record* const record = services.engine.inventory().find(network::Subject::device, name);
  sim::Simulator& simulator = services.drivers.simulator();
  if (record == nullptr && simulator.show(name)["calls"].empty())
    fail(Error::Kind::not_found, "there is no device named {}", name);
  if (record != nullptr && !is_simulated(record->attributes, *caller.access))
    reject("{} is not a simulated device", name);
  return simulator;
}

Async<std::string> show_simulated(Services& services, Request& request) {
  co_return to_text(
      simulator_of(services, request, services.caller(request, Json::object())).show(request.subject));
}

Async<std::string> plant_fault(Services& services, Request& request) {
  const Json fields = request.take_json();
  const engine::Caller caller = services.caller(request, fields);
  const std::string& function = caller.library->function(fields.at("function").get<std::string>()).name;
  sim::Fault fault = {
      .times = fields.contains("times") ? static_cast<std::int64_t>(read_count(fields, "times")) : 1};
  if (fields.value("unreachable", false)) fault.kind = sim::Fault::Kind::unreachable;
  if (fields.contains("delay")) fault = {sim::Fault::Kind::delay, fault.times, from_seconds(fields["delay"])};
  simulator_of(services, request, caller).plant(request.subject, function, fault);
  co_return to_text({{"device", request.subject}, {"function", function}, {"times", fault.times}});
}

Async<std::string> edit_simulated(Services& services, Request& request) {
  const Json fields = request.take_json();
  sim::Simulator& simulator = simulator_of(services, request, services.caller(request, fields));
  const auto attributes = network::Attributes::from_json(fields.at("attributes"));
  // sync-from would adopt them.
  request.principal->check_edit("edit", {.key = request.subject, .after = {attributes}});
  simulator.edit_by_hand(request.subject, attributes);
  co_return to_text(simulator.show(request.subject));
}

}  // namespace

void add_sim_routes(Router& router) {
  router.get("/sim/{}", Role::viewer, show_simulated, Reach::checked);
  router.post("/sim/{}/faults", Role::operator_, plant_fault, Reach::checked);
  router.post("/sim/{}/edit", Role::operator_, edit_simulated, Reach::checked);
}

}  // namespace interlock::server
