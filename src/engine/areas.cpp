#include "engine/areas.hpp"

#include "engine/locking.hpp"
#include "engine/selection.hpp"

namespace interlock::engine {
namespace {

Names select_now(const Task& task, const Area& area) {
  Names names = select(task.draft, area.region, area.selector.filter);
  std::erase_if(names, [&](const std::string& name) { return task.batch.others.contains(name); });
  return names;
}

// A rollout is meant to see its selection shrink, so it is not checked again.
bool is_checked_again(const Task& task, const Area& area) {
  return !area.selector.filter.empty() && task.options.each == 0 && !task.options.dry_run;
}

Names select_from_committed(const Core& core, const Area& area) {
  return select(network::Draft(core.inventory), area.region, area.selector.filter);
}

// Spares a large region from being listed and sorted just to see that it is not empty.
bool plainly_has_devices(const Core& core, const Task& task, const region::Region& region,
                         const Selector& selector) {
  return !region.is_list() && selector.filter.empty() &&
         task.draft.writes(network::Subject::device).empty() &&
         !core.inventory.names().match_unordered(region).empty();
}

// The wait for the lock may have let another task remove what was there when the area was opened.
void note_first_lock(const Core& core, const Task& task, Area& area) {
  if (is_checked_again(task, area)) area.committed_selection = select_from_committed(core, area);
  if (area.selector.create || task.options.each > 0) return;
  if (plainly_has_devices(core, task, area.region, area.selector)) return;
  require_devices(task.draft, area.region, area.selector.filter, task.draft.devices(area.locked));
}

}  // namespace

AreaId open_area(const Core& core, Task& task, Selector selector) {
  const region::Region region = region_of(selector, core.inventory);
  if (task.caller.permit) task.caller.permit->check_region(region);
  const bool in_rollout = task.options.each > 0 && !selector.snapshot && !selector.create;
  if (!selector.create && (in_rollout || !plainly_has_devices(core, task, region, selector))) {
    const network::Draft committed(core.inventory);
    const network::Draft& view = selector.snapshot ? committed : task.draft;
    Names names = select(view, region, selector.filter);
    require_devices(view, region, selector.filter, names);
    if (in_rollout && task.batch.devices.empty()) choose_batch(task, std::move(names));
  }
  selector.names = {};
  const bool narrowed = in_rollout || !selector.filter.empty();
  task.areas.push_back({std::move(selector), region, region, narrowed});
  return task.areas.size() - 1;
}

Area& area_of(Task& task, AreaId id) {
  if (id >= task.areas.size()) reject("task {} has opened no region {}", task.id, id);
  return task.areas[id];
}

Async<> lock_areas(Core& core, Task& task, std::vector<std::pair<AreaId, Mode>> wanted) {
  std::erase_if(wanted, [&](const auto& want) {
    const Area& area = area_of(task, want.first);
    if (area.selector.snapshot && want.second == Mode::exclusive) {
      reject("{} was opened as a snapshot, which can only be read", area.region.label());
    }
    return area.selector.snapshot || area.held >= want.second;
  });
  const auto unsettled = [&](const auto& want) {
    const Area& area = task.areas[want.first];
    return area.narrowed && !area.held && select_now(task, area) != area.locked.names();
  };
  do {
    std::vector<lock::Claim> claims;
    for (const auto& [id, mode] : wanted) {
      Area& area = task.areas[id];
      if (area.narrowed && !area.held) area.locked = region::Region::from_names(select_now(task, area));
      if (!area.locked.is_list() || !area.locked.names().empty()) claims.push_back({area.locked, mode});
    }
    co_await acquire(core, task, std::move(claims));
  } while (std::ranges::any_of(wanted, unsettled));

  for (const auto& [id, mode] : wanted) {
    Area& area = task.areas[id];
    if (!area.held) note_first_lock(core, task, area);
    area.held = std::max(area.held, std::optional(mode));
  }
}

Names devices_of(const Core& core, const Task& task, const Area& area) {
  if (area.selector.snapshot) return select_from_committed(core, area);
  Names names = area.held ? task.draft.devices(area.locked) : select_now(task, area);
  std::erase_if(names,
                [&](const std::string& name) { return std::ranges::binary_search(task.tolerated, name); });
  return names;
}

void choose_batch(Task& task, Names rollout) {
  Batch& batch = task.batch;
  std::erase_if(rollout, [&](const std::string& name) { return batch.done.contains(name); });
  if (rollout.empty()) reject("the rollout has no device left");
  const auto last = rollout.begin() + std::min(task.options.each, rollout.size());
  batch.devices.assign(rollout.begin(), last);
  batch.remaining = rollout.end() - last;
  batch.others = std::exchange(batch.done, {});
  batch.others.insert(last, rollout.end());
}

void check_selections(const Core& core, const Task& task) {
  const network::Draft committed(core.inventory);
  for (const Area& area : task.areas) {
    if (!area.held || !is_checked_again(task, area)) continue;
    const auto differs_in = [&](const network::Draft* view) {
      return select(*view, area.region, area.selector.filter) != area.committed_selection;
    };
    if (differs_in(&committed) || std::ranges::any_of(core.landing, differs_in)) {
      fail(Error::Kind::retry, "another task changed which devices are selected by {}{}", area.region.label(),
           area.selector.filter.label());
    }
  }
}

}  // namespace interlock::engine
