// The server itself: how it is, what happens in it, and what it offers.

#include <unistd.h>

#include "base/yaml.hpp"
#include "server/api.hpp"
#include "server/services.hpp"

namespace interlock::server {
namespace {

Async<std::string> show_status(Services& services, Request& request) {
  const network::Inventory& inventory = services.engine.inventory();
  Json status = {{"pid", ::getpid()},
                 {"workspace", services.workspace.root().string()},
                 {"on_demand", services.on_demand},
                 {"devices", inventory.names().size()},
                 {"links", inventory.link_count()}};
  if (const auto& region = request.principal->region) {
    const network::Draft view(inventory);
    const engine::Names devices = view.devices(*region);
    status.update({{"devices", devices.size()}, {"links", view.links_within(devices).size()}});
  }
  co_return to_text(status);
}

Async<std::string> stop_server(Services& services, Request& request) {
  services.shut_down();
  return show_status(services, request);
}

Async<std::string> show_health(Services& /*services*/, Request& /*request*/) {
  co_return R"({"status":"ok"})";
}

Async<std::string> show_metrics(Services& services, Request& request) {
  request.response.type = "text/plain; version=0.0.4";
  co_return services.api.metrics.report(services.loop.connections());
}

Async<std::string> stream_events(Services& services, Request& request) {
  services.api.events.subscribe(request.connection, request.principal, request.token);
  co_return "";
}

Async<std::string> show_specification(Services& /*services*/, Request& /*request*/) {
  const Path file = data_folder() / "openapi.yaml";
  static const std::string specification = to_text(parse_yaml(read_file(file), file.string()));
  co_return specification;
}

Async<std::string> list_routes(Services& services, Request& /*request*/) {
  Json routes = Json::array();
  for (const Route& route : services.api.router.routes()) {
    routes.push_back({{"method", route.method},
                      {"path", route.path},
                      {"role", name_of(route.role)},
                      {"confined", route.reach == Reach::checked}});
  }
  co_return to_text({{"routes", routes}});
}

}  // namespace

void add_status_routes(Router& router) {
  router.get("/status", Role::viewer, show_status, Reach::checked);
  router.post("/stop", Role::admin, stop_server);
  router.get("/events", Role::viewer, stream_events, Reach::checked);
  router.get("/openapi.json", Role::viewer, show_specification, Reach::checked);
  router.get("/routes", Role::viewer, list_routes, Reach::checked);
  router.add({"GET", "/healthz", Role::anyone, Reach::checked, show_health});
  router.add({"GET", "/metrics", Role::viewer, Reach::network, show_metrics});
}

}  // namespace interlock::server
