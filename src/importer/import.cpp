#include "importer/import.hpp"

#include "importer/plan.hpp"
#include "importer/secret_store.hpp"

namespace interlock::importer {
namespace {

// A step is in memory three times over until it has been journalled.
constexpr std::size_t kChangesPerStep = 25'000;

engine::Names names_changed(const Plan& plan) {
  engine::Names names;
  names.reserve(plan.changes.size());
  for (const network::Change& change : plan.changes)
    std::ranges::move(change.devices(), std::back_inserter(names));
  sort_distinct(names);
  return names;
}

}  // namespace

Async<std::string> run_import(engine::Transaction& transaction, const network::Inventory& committed,
                              Request request, Path secret_store) {
  const bool preview = transaction.options().dry_run;
  Plan plan;
  // If another task commits during the wait for locks, the plan may be stale, and a new one may need more.
  for (engine::Names locked;;) {
    const std::uint64_t planned_at = committed.version();
    reuse_stored_secrets(request.inventory, secret_store);
    plan = plan_import(request, transaction.view(), preview);
    if (preview) co_return std::move(plan.report);
    engine::Names needed = names_changed(plan);
    if (std::ranges::includes(locked, needed)) break;
    locked = needed;
    co_await transaction.lock_names(std::move(needed));
    if (committed.version() == planned_at) break;
  }
  store_secrets(request.inventory.secrets, secret_store);
  request = {};
  for (std::span rest = plan.changes; !rest.empty();) {
    const std::span part = rest.first(std::min(rest.size(), kChangesPerStep));
    rest = rest.subspan(part.size());
    std::vector<network::Change> step(std::move_iterator(part.begin()), std::move_iterator(part.end()));
    co_await transaction.edit("import", std::move(step));
  }
  co_return std::move(plan.report);
}

}  // namespace interlock::importer
