// The fleet at a glance: answers whose size does not grow with it.

#include "atlas/listings.hpp"
#include "atlas/map.hpp"
#include "atlas/paths.hpp"
#include "base/breath.hpp"
#include "server/fields.hpp"
#include "server/services.hpp"

namespace interlock::server {

struct FleetWatch {
  atlas::Census census;
  std::vector<Time> checked;   // By id: when each was last compared with the store. Zero for never.
  std::vector<bool> changing;  // By id: whether a task may write to each, as of `changing_at`.
  std::optional<Time> changing_at;
};

namespace {

constexpr std::size_t kMatchesToAPage = 100;
constexpr std::size_t kMostMatchesToAPage = 10'000;
constexpr std::size_t kMostHolders = 100;

atlas::Fleet fleet_for(Services& services, const Request& request) {
  atlas::Fleet fleet(services.fleet->census, request.principal->region);
  std::pair<const void*, bool> last;  // Many may share one region.
  services.engine.visit_locks([&](const engine::Holding& holding) {
    if (std::exchange(last, {holding.devices.data(), holding.held}) == last) return;
    for (const region::NameId id : holding.devices) {
      atlas::Marks& marks = fleet.marks[id];
      marks |= bit_of(holding.held ? atlas::kHeld : atlas::kLocked);
      if ((marks & bit_of(atlas::kHeld)) != 0) marks &= ~bit_of(atlas::kLocked);
    }
  });
  return fleet;
}

// The answers to one check come in bursts, which share a look at the locks.
bool is_changing(Services& services, region::NameId device) {
  constexpr Duration kBurst{20};
  FleetWatch& watch = *services.fleet;
  if (!watch.changing_at || services.loop.now() - *watch.changing_at > kBurst) {
    watch.changing.assign(watch.census.marks().size(), false);
    services.engine.visit_locks([&](const engine::Holding& holding) {
      if (holding.mode != lock::Mode::exclusive) return;
      for (const region::NameId id : holding.devices) watch.changing[id] = true;
    });
    watch.changing_at = services.loop.now();
  }
  return device < watch.changing.size() && watch.changing[device];
}

std::string text_in(const Request& request, const std::string& name) {
  return request.parameter(name).value_or("");
}

Async<std::string> show_overview(Services& services, Request& request) {
  JsonWriter out;
  out.open('{').key("workspace").string(services.workspace.root().filename().string());
  const atlas::Fleet fleet = fleet_for(services, request);
  write_overview(out, fleet);
  const std::vector<Time>& checked = services.fleet->checked;
  std::size_t count = 0;
  Time oldest = Time::max();
  for (const region::NameId id : fleet.devices) {
    if (id >= checked.size() || checked[id] == Time()) continue;
    ++count;
    oldest = std::min(oldest, checked[id]);
  }
  if (count > 0) out.key("drift_checked").string(format_time(oldest));
  out.key("checked").number(count);
  co_return out.close('}').take();
}

Async<std::string> show_topology(Services& services, Request& request) {
  const atlas::MapView view = {text_in(request, "by"),      text_in(request, "at"),   request.number("depth"),
                               text_in(request, "pattern"), text_in(request, "mark"), request.number("layer"),
                               request.parameters("locate")};
  atlas::Census& census = services.fleet->census;
  while (!census.read_links() || (!view.by.empty() && !census.read_column(view.by)))
    co_await breath(services.loop);
  co_return draw_map(fleet_for(services, request), view);
}

Async<std::string> show_paths(Services& services, Request& request) {
  if (!request.parameter("from") || !request.parameter("to")) reject("a path needs `from` and `to`");
  while (!services.fleet->census.read_links()) co_await breath(services.loop);
  co_return trace_paths(fleet_for(services, request), text_in(request, "from"), text_in(request, "to"));
}

Async<std::string> list_matches(Services& services, Request& request) {
  const atlas::Fleet fleet = fleet_for(services, request);
  JsonWriter out;
  write_matches(out.open('{'), fleet, fleet.select(text_in(request, "pattern"), text_in(request, "mark")),
                text_in(request, "after"), request.limit(kMatchesToAPage, kMostMatchesToAPage));
  co_return out.close('}').take();
}

Async<std::string> show_device(Services& services, Request& request) {
  request.principal->check_device(request.subject);
  const atlas::Fleet fleet = fleet_for(services, request);
  const region::NameId id = fleet.find(request.subject);
  JsonWriter out;
  write_device(out.open('{'), fleet, id);
  out.key("locks").open('[');
  std::size_t listed = 0;
  services.engine.visit_locks([&](const engine::Holding& holding) {
    if (listed == kMostHolders || std::ranges::count(holding.devices, id) == 0) return;
    ++listed;
    out.open('{').key("task").number(holding.task).key("held").boolean(holding.held);
    out.key("mode").string(holding.mode == lock::Mode::shared ? "shared" : "exclusive").close('}');
  });
  co_return out.close(']').close('}').take();
}

Async<std::string> check_drift(Services& services, Request& request) {
  const Json fields = request.take_json();
  only_fields(fields, {"devices"});
  const auto& region = request.principal->region;
  const engine::Selector selector = fields.contains("devices")
                                        ? read_selector(fields["devices"])
                                        : engine::Selector{.pattern = region ? region->pattern() : ".*"};
  const engine::Invocation diff = {"diff"};
  std::map<std::string_view, std::size_t> counts = {{"in_sync", 0}, {"drifted", 0}, {"unreadable", 0}};
  const engine::ReplyHook count = [&](const std::string& device, const device::Reply& reply) {
    note_drift(services, diff.function, device, reply.outcome, reply.output);
    using enum device::Outcome;
    ++counts[reply.outcome == unchanged ? "in_sync" : reply.outcome == changed ? "drifted" : "unreadable"];
  };
  const engine::Caller caller = services.caller(request, fields);
  co_await services.engine.read_devices(selector, diff, caller, count);
  JsonWriter out;
  out.open('{');
  for (const auto& [name, devices] : counts) out.key(name).number(devices);
  co_return out.close('}').take();
}

}  // namespace

void start_fleet_watch(Services& services) {
  services.fleet = std::make_shared<FleetWatch>(FleetWatch{atlas::Census(services.engine.inventory())});
  services.engine.add_observer(
      [fleet = services.fleet](engine::TaskId, std::span<const engine::Written> written) {
        for (const auto& [subject, key] : written) fleet->census.note_write(subject, key);
        // The id of a device that has gone may be given to another.
        const region::NameIndex& names = fleet->census.inventory().names();
        const auto is_gone = [&](const engine::Written& one) {
          return one.subject == network::Subject::device && !names.find(one.key);
        };
        if (std::ranges::none_of(written, is_gone)) return;
        for (region::NameId id = 0; id < fleet->checked.size(); ++id) {
          if (!names.in_use(id)) fleet->checked[id] = {};
        }
      });
  services.engine.add_listener(
      [fleet = services.fleet](engine::TaskId, std::string_view) { fleet->changing_at.reset(); });
}

void note_drift(Services& services, std::string_view function, const std::string& device,
                device::Outcome outcome, const std::string& output) {
  if (function.starts_with("f_")) function.remove_prefix(2);
  const bool checks = function == "diff";
  const bool differs = outcome == device::Outcome::changed;
  if (!checks && function != "sync_from" && function != "sync_to") return;
  if (!differs && outcome != device::Outcome::unchanged) return;
  // A task's own uncommitted writes differ from the store too, and are no drift.
  const auto id = services.engine.inventory().names().find(device);
  if (!id || (checks && is_changing(services, *id))) return;
  const Time now = services.loop.now();
  std::vector<Time>& checked = services.fleet->checked;
  checked.resize(std::max<std::size_t>(checked.size(), *id + 1));
  checked[*id] = now;
  services.fleet->census.note_drift(
      device, checks && differs ? std::optional(atlas::Drift{now, output}) : std::nullopt);
}

void add_fleet_routes(Router& router) {
  router.get("/overview", Role::viewer, show_overview, Reach::checked);
  router.get("/topology", Role::viewer, show_topology, Reach::checked);
  router.get("/paths", Role::viewer, show_paths, Reach::checked);
  router.get("/devices", Role::viewer, list_matches, Reach::checked);
  router.get("/devices/{}", Role::viewer, show_device, Reach::checked);
  router.post("/drift/check", Role::operator_, check_drift, Reach::checked, Replay::none);
}

}  // namespace interlock::server
