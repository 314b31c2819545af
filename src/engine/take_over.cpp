#include "engine/take_over.hpp"

#include "engine/ending.hpp"
#include "engine/settlement.hpp"
#include "engine/undoing.hpp"

namespace interlock::engine {
namespace {

// What the lender has written to the devices, as changes that lay whole records over the committed ones.
std::vector<network::Change> inherited_writes(const Core& core, const Task& lender, const Names& devices) {
  using network::Change;
  require_whole_renames(lender, devices);
  network::Draft writes = writes_to(core, standing_writes(lender), devices);
  Names written;
  std::ranges::set_intersection(devices, unsettled_devices(lender), std::back_inserter(written));
  mark_out_of_sync(lender, written, writes);
  std::vector<Change> changes;
  for (const network::Subject subject : network::kSubjects) {
    for (const auto& [key, record] : writes.writes(subject)) {
      changes.push_back({record ? Change::Kind::add : Change::Kind::remove, subject, key,
                         record.value_or(network::Record())});
    }
  }
  return changes;
}

}  // namespace

Async<> borrow(Core& core, Task& task, const std::vector<lock::Claim>& claims) {
  const std::shared_ptr<Task> lender = core.find(*task.options.takes_over);
  if (!lender) co_return;
  const Turnstile::Turn turn = co_await lender->turns.enter();
  if (lender->state != State::held) co_return;

  // The lender's view lacks the devices that it removed, and the committed state those that it added.
  Names devices;
  for (const lock::Claim& claim : claims) {
    std::ranges::move(lender->draft.devices(claim.region), std::back_inserter(devices));
    std::ranges::move(task.draft.devices(claim.region), std::back_inserter(devices));
  }
  sort_distinct(devices);
  const TextSet settled = lender->log.devices_in(Step::Role::settle);
  std::erase_if(devices, [&](const std::string& device) {
    return !lender->covers(device, Mode::shared) || settled.contains(device) || lender->lent.contains(device);
  });
  if (devices.empty()) co_return;

  // Recovery must find the lender held, or it would go on to end it, on devices that are no longer its own.
  const bool stored = co_await keep_held(core, *lender);

  std::vector<network::Change> changes;
  try {
    if (!stored) fail(Error::Kind::unavailable, "cannot store that task {} is held", lender->id);
    changes = inherited_writes(core, *lender, devices);
  } catch (const Error& error) {
    task.doom(error);
    throw;
  }
  // A link may have come with its other end already, and been changed since.
  std::erase_if(changes,
                [&](const auto& change) { return task.draft.writes(change.subject).contains(change.key); });
  for (const network::Change& change : changes) task.draft.redo(change);
  Step step = {.role = Step::Role::borrow,
               .op = "take-over",
               .arguments = {{"task", lender->id}},
               .at = core.loop.now()};
  step.add_devices(devices, device::Outcome::unchanged);
  task.log.add_changes(task.log.add_step(std::move(step)), std::move(changes));
  lend(core, *lender, task.id, devices);
}

void lend(Core& core, Task& lender, TaskId borrower, const Names& devices) {
  for (const std::string& device : devices) lender.lent[device] = borrower;
  core.locks.surrender(lender.id, devices, core.loop.now());
  core.deliver_verdicts();
}

bool is_lent(const Task& lender, const std::string& device, TaskId borrower) {
  const auto loan = lender.lent.find(device);
  return loan != lender.lent.end() && loan->second == borrower;
}

void give_back(Core& core, const Task& task, const Names* devices) {
  const std::shared_ptr<Task> lender =
      task.options.takes_over ? core.find(*task.options.takes_over) : nullptr;
  if (!lender || lender->state != State::held) return;
  Names returned;
  for (const auto& [device, borrower] : lender->lent) {
    if (borrower == task.id && (devices == nullptr || std::ranges::binary_search(*devices, device))) {
      returned.push_back(device);
    }
  }
  if (returned.empty()) return;
  for (const std::string& device : returned) lender->lent.erase(device);
  core.locks.restore(lender->id, {{region::Region::from_names(std::move(returned)), Mode::exclusive}},
                     core.loop.now());
}

}  // namespace interlock::engine
