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
  const std::optional<region::Region>& confinement = request.principal->region;
  if (!selector.pattern && selector.filter.empty())
    return network::Draft(inventory).devices(confinement.value_or(region::Region::from_pattern(".*")));
  if (!selector.pattern) selector.pattern = confinement ? confinement->pattern() : ".*";
  if (confinement) request.principal->check_region(engine::region_of(selector, inventory));
  return engine::select_committed(selector, inventory);
}

// The links among all the devices that belong to this page: those that start on it.
engine::Names links_of_page(const network::Draft& view, const engine::Names& all,
                            std::span<const std::string> page) {
  if (page.size() == all.size()) return view.links_within(all);
  engine::Names keys;
  for (const std::string& name : page) {
    for (std::string& key : view.links_at(name)) {
      const network::Link link = network::Link::from_key(key);
      if (link.a_end == name && std::ranges::binary_search(all, link.z_end)) keys.push_back(std::move(key));
    }
  }
  sort_distinct(keys);
  return keys;
}

Async<std::string> list_inventory(Services& services, Request& request) {
  const network::Draft view(services.engine.inventory());
  const engine::Names names = listed_devices(services.engine.inventory(), request);
  constexpr std::size_t kAll = 1'000'000'000;
  const std::span rest(std::ranges::upper_bound(names, request.parameter("after").value_or("")), names.end());
  const std::span page = rest.first(std::min(rest.size(), request.limit(kAll, kAll)));
  JsonWriter out;
  out.open('{');
  if (page.size() < rest.size()) out.key("next").string(page.back());
  out.key("devices").open('[');
  for (const std::string& name : page) {
    const network::Record& record = *view.device(name);
    out.open('{').key("name").string(name).key("attributes").raw(record.attributes.text());
    for (const auto& note : record.notes) {
      if (note.quoted_name == R"("sync")" || note.quoted_name == R"("unresolved")")
        out.key(note.name()).raw(note.value);
    }
    out.close('}');
  }
  out.close(']').key("links").open('[');
  for (const std::string& key : links_of_page(view, names, page)) {
    write_link(out.open('{'), key)
        .key("attributes")
        .raw(view.find(network::Subject::link, key)->attributes.text())
        .close('}');
  }
  co_return out.close(']').close('}').take();
}

Async<std::string> show_history(Services& services, Request& request) {
  request.principal->check_device(request.subject);
  std::string history = services.engine.report_history(request.subject);
  if (!request.principal->region) co_return history;
  Json seen = Json::parse(history);
  std::erase_if(seen["history"].get_ref<Json::array_t&>(), [&](const Json& entry) {
    return !request.principal->sees_task(services.engine.report(entry.at("task"), engine::Detail::summary));
  });
  co_return to_text(seen);
}

}  // namespace

void add_inventory_routes(Router& router) {
  router.get("/inventory", Role::viewer, list_inventory, Reach::checked);
  router.get("/devices/{}/history", Role::viewer, show_history, Reach::checked);
}

}  // namespace interlock::server
