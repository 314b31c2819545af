// Reading the committed inventory, which takes no lock.

#include "engine/selection.hpp"
#include "server/listing.hpp"
#include "server/services.hpp"

namespace interlock::server {
namespace {

engine::Names listed_devices(const network::Inventory& inventory, const Request& request) {
  engine::Selector selector = {.pattern = request.parameter("pattern"),
                               .filter = {.groups = request.parameters("group")}};
  for (const std::string& condition : request.parameters("where")) {
    const std::size_t equals = condition.find('=');
    if (equals == std::string::npos) reject("a condition reads NAME=VALUE, and {} has no =", condition);
    selector.filter.where.set(condition.substr(0, equals), quote(condition.substr(equals + 1)));
  }
  if (!selector.pattern && selector.filter.empty() && inventory.names().size() == 0) return {};
  if (!selector.pattern) selector.pattern = ".*";
  return engine::select_committed(selector, inventory);
}

Async<std::string> list_inventory(Services& services, Request& request) {
  const network::Draft view(services.engine.inventory());
  const engine::Names names = listed_devices(services.engine.inventory(), request);
  JsonWriter out;
  out.open('{').key("devices").open('[');
  for (const std::string& name : names) {
    const network::Record& record = *view.device(name);
    out.open('{').key("name").string(name).key("attributes").raw(record.attributes.text());
    for (const auto& note : record.notes) {
      if (note.quoted_name == R"("sync")" || note.quoted_name == R"("unresolved")")
        out.key(note.name()).raw(note.value);
    }
    out.close('}');
  }
  out.close(']').key("links").open('[');
  for (const std::string& key : view.links_within(names)) {
    write_link(out.open('{'), key)
        .key("attributes")
        .raw(view.find(network::Subject::link, key)->attributes.text())
        .close('}');
  }
  co_return out.close(']').close('}').take();
}

Async<std::string> show_history(Services& services, Request& request) {
  co_return services.engine.report_history(request.subject);
}

}  // namespace

void add_inventory_routes(Router& router) {
  router.get("/inventory", list_inventory);
  router.get("/devices/{}/history", show_history);
}

}  // namespace interlock::server
