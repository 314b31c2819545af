// Stand-ins that the linker puts between the engine and the functions that it calls (ld's --wrap). Each is
// the real function until its fault is planted. A member function takes its object as the first argument.

#include "engine/fan_out.hpp"
#include "engine/journal_format.hpp"
#include "engine/transaction.hpp"
#include "rollback/plan.hpp"
#include "tests/simulation/plants.hpp"

// Declares real_NAME, and begins the definition of its stand-in. CMakeLists.txt finds the symbols here.
#define STAND_IN(symbol, Result, name, ...)                 \
  Result real_##name(__VA_ARGS__) asm("__real_" symbol);    \
  Result planted_##name(__VA_ARGS__) asm("__wrap_" symbol); \
  Result planted_##name(__VA_ARGS__)

namespace interlock::simulation {
namespace {

Async<> do_nothing() { co_return; }

}  // namespace

// clang-format off
STAND_IN("_ZN9interlock4lock5Table7requestElSt6vectorINS0_5ClaimESaIS3_EENSt6chrono10time_pointINS6_3_V212system_clockENS6_8durationIlSt5ratioILl1ELl1000EEEEEESt8optionalISE_E",
         void, request, lock::Table* table, lock::TaskId task, std::vector<lock::Claim> claims, Time now,
         std::optional<Time> deadline) {
  for (lock::Claim& claim : claims) {
    if (planted == Plant::writers_share_locks) claim.mode = lock::Mode::shared;
  }
  real_request(table, task, std::move(claims), now, planted == Plant::waits_never_end ? std::nullopt : deadline);
}

STAND_IN("_ZN9interlock4lock5Table4holdElNSt6chrono10time_pointINS2_3_V212system_clockENS2_8durationIlSt5ratioILl1ELl1000EEEEEE",
         void, hold, lock::Table* table, lock::TaskId task, Time now) {
  if (planted == Plant::held_task_unlocks) return table->leave(task, now, false);
  real_hold(table, task, now);
}

STAND_IN("_ZN9interlock4lock5Table7restoreElSt6vectorINS0_5ClaimESaIS3_EENSt6chrono10time_pointINS6_3_V212system_clockENS6_8durationIlSt5ratioILl1ELl1000EEEEEE",
         void, restore, lock::Table* table, lock::TaskId task, std::vector<lock::Claim> claims, Time now) {
  if (planted == Plant::restart_forgets_locks) claims.clear();
  real_restore(table, task, std::move(claims), now);
}

STAND_IN("_ZN9interlock6engine4Core5flushERNS0_4TaskE",
         Async<>, flush, engine::Core* core, engine::Task& task) {
  const bool decides = !task.log.steps().empty() && task.log.steps().back().stage == engine::Step::Stage::decided;
  const bool skips = (planted == Plant::intent_is_not_flushed && task.progress && task.progress->done > 0) ||
                     (planted == Plant::decision_is_not_flushed && decides);
  return skips ? do_nothing() : real_flush(core, task);
}

STAND_IN("_ZN9interlock6engine7journal12encode_savedB5cxx11ERKNS0_4StepESt4spanIKmLm18446744073709551615EE",
         std::string, encode_saved, const engine::Step& step, engine::journal::Indexes attempts) {
  return planted == Plant::saved_state_is_not_journalled ? "" : real_encode_saved(step, attempts);
}

STAND_IN("_ZN9interlock8rollback4planESt4spanIKNS0_4DoneELm18446744073709551615EE",
         std::vector<rollback::Undo>, plan, std::span<const rollback::Done> log) {
  if (planted == Plant::plan_skips_failed_steps) {
    std::vector<rollback::Done> completed(log.begin(), log.end());
    for (rollback::Done& done : completed) std::erase_if(done.effects, std::not_fn(&rollback::Effect::completed));
    return real_plan(completed);
  }
  std::vector<rollback::Undo> plan = real_plan(log);
  if (planted == Plant::plan_runs_forwards) std::ranges::reverse(plan);
  if (planted == Plant::plan_drops_its_last_step && plan.size() > 3) plan.pop_back();
  return plan;
}

STAND_IN("_ZN9interlock6engine6FanOut13require_endedERKSt13unordered_mapINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEES8_NS_8TextHashESt8equal_toIvESaISt4pairIKS8_S8_EEE",
         Async<>, require_ended, engine::FanOut* fan_out, const TextMap<std::string>& operations) {
  return planted == Plant::doubt_is_not_probed ? do_nothing() : real_require_ended(fan_out, operations);
}

STAND_IN("_ZN9interlock6engine6retireERNS0_4CoreERNS0_4TaskENS0_5StateEb",
         void, retire, engine::Core& core, engine::Task& task, engine::State state, bool stored) {
  // A dry run has no locks to give up.
  if (planted == Plant::locks_outlive_their_task) task.options.dry_run = true;
  real_retire(core, task, state, stored);
}

STAND_IN("_ZNK9interlock6engine11Transaction4viewEm",
         const network::Draft&, view, const engine::Transaction* transaction, engine::AreaId area) {
  if (planted == Plant::snapshot_shows_draft) return transaction->view();
  return real_view(transaction, area);
}

STAND_IN("_ZN9interlock7network5Draft5applyERNS0_6ChangeE",
         void, apply, network::Draft* draft, network::Change& change) {
  real_apply(draft, change);
  if (planted == Plant::task_misses_own_writes && change.kind == network::Change::Kind::update) draft->revert(change);
}

STAND_IN("_ZN9interlock6engine15require_devicesERKNS_7network5DraftERKNS_6region6RegionERKNS1_6FilterERKSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaISI_EE",
         void, require_devices, const network::Draft& view, const region::Region& region,
         const network::Filter& filter, const engine::Names& selected) {
  if (planted != Plant::empty_region_passes) real_require_devices(view, region, filter, selected);
}

STAND_IN("_ZN9interlock6engine7journal12encode_startB5cxx11EmRKNS0_4StepESt4spanIKmLm18446744073709551615EE",
         std::string, encode_start, std::size_t number, const engine::Step& step, engine::journal::Indexes attempts) {
  if (planted != Plant::saved_state_is_shown) return real_encode_start(number, step, attempts);
  engine::Step shown = step;
  for (engine::Attempt& attempt : shown.attempts) attempt.commands += attempt.saved;
  return real_encode_start(number, shown, attempts);
}

STAND_IN("_ZN9interlock6engine7journal6decodeERKNS_5store10JournalRowERSt5dequeINS0_4StepESaIS7_EERSt6vectorINS0_7LockingESaISC_EE",
         void, decode, const store::JournalRow& row, std::deque<engine::Step>& steps,
         std::vector<engine::Locking>& lockings) {
  real_decode(row, steps, lockings);
  if (planted != Plant::recovery_forgets_doubt || steps.empty()) return;
  for (engine::Attempt& attempt : steps.back().attempts) {
    if (attempt.outcome == device::Outcome::unknown) attempt.outcome = device::Outcome::failed;
  }
}

STAND_IN("_ZN9interlock6engine12prepare_taskERNS0_4CoreElNS0_7OptionsENS0_6CallerE",
         std::shared_ptr<engine::Task>, prepare_task, engine::Core& core, engine::TaskId id, engine::Options options,
         engine::Caller caller) {
  if (planted == Plant::dry_run_is_real) options.dry_run = false;
  if (planted == Plant::held_task_rolls_back) options.roll_back_on_failure = true;
  if (planted == Plant::write_ignores_failures) options.failure_budget = 9;
  return real_prepare_task(core, id, std::move(options), std::move(caller));
}

STAND_IN("_ZN9interlock6engine11commit_taskERNS0_4CoreERNS0_4TaskE",
         Async<>, commit_task, engine::Core& core, engine::Task& task) {
  if (planted == Plant::failed_write_commits && !task.interrupted) task.failure.reset();
  return real_commit_task(core, task);
}

STAND_IN("_ZNK9interlock6engine3Log11touched_anyEv",
         bool, touched_any, const engine::Log* log) {
  return planted == Plant::untouched_task_is_held || (planted != Plant::touched_task_is_aborted && real_touched_any(log));
}

STAND_IN("_ZN9interlock6engine16mark_out_of_syncERKNS0_4TaskERKSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaISA_EERNS_7network5DraftE",
         void, mark_out_of_sync, const engine::Task& task, const engine::Names& devices, network::Draft& writes) {
  if (planted != Plant::release_marks_nothing) real_mark_out_of_sync(task, devices, writes);
  if (planted != Plant::release_loses_writes) return;
  for (const std::string& device : devices) writes.drop(network::Subject::device, device);
}

STAND_IN("_ZN9interlock6engine17describe_failuresB5cxx11ERKNS0_4StepE",
         std::optional<std::string>, describe_failures, const engine::Step& step) {
  if (planted == Plant::failed_undoing_passes && step.role == engine::Step::Role::undo) return std::nullopt;
  return real_describe_failures(step);
}
// clang-format on

}  // namespace interlock::simulation
