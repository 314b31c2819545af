// Stand-ins that the linker puts between the engine and the functions that it calls (ld's --wrap). Each is
// the real function until its fault is planted. A member function takes its object as the first argument.

#include "tests/simulation/plants.hpp"

#include "engine/fan_out.hpp"
#include "engine/journal_format.hpp"
#include "rollback/plan.hpp"

// Declares real_NAME, and begins the definition of its stand-in. CMakeLists.txt finds the symbols here.
#define STAND_IN(symbol, Result, name, ...)                 \
  Result real_##name(__VA_ARGS__) asm("__real_" symbol);    \
  Result planted_##name(__VA_ARGS__) asm("__wrap_" symbol); \
  Result planted_##name(__VA_ARGS__)

namespace interlock::simulation {
namespace {

Async<> do_nothing() { co_return; }

}  // namespace

std::span<const Planting> all_plants() {
  static constexpr std::array<Planting, 11> kAll = {{
      {Plant::writers_share_locks, "locking: writers share their locks"},
      {Plant::held_task_unlocks, "locking: a held task lets go of its locks"},
      {Plant::restart_forgets_locks, "locking: a restart forgets the locks of held tasks"},
      {Plant::intent_is_not_flushed, "journal: a write starts before its intent is flushed"},
      {Plant::saved_state_is_not_journalled, "journal: what was saved is left out"},
      {Plant::refused_write_is_acknowledged, "journal: a refused write is acknowledged"},
      {Plant::plan_runs_forwards, "rollback: steps are undone first to last"},
      {Plant::plan_skips_failed_steps, "rollback: a step that failed is not undone"},
      {Plant::plan_drops_its_last_step, "rollback: a long plan loses its last step"},
      {Plant::doubt_is_not_probed, "rollback: an operation in doubt is taken to have ended"},
      {Plant::rules_ignore_other_tasks, "rules: other tasks' unfinished work is ignored"},
  }};
  return kAll;
}

// clang-format off
STAND_IN("_ZN9interlock4lock5Table7requestElSt6vectorINS0_5ClaimESaIS3_EENSt6chrono10time_pointINS6_3_V212system_clockENS6_8durationIlSt5ratioILl1ELl1000EEEEEESt8optionalISE_E",
         void, request, lock::Table* table, lock::TaskId task, std::vector<lock::Claim> claims, Time now,
         std::optional<Time> deadline) {
  for (lock::Claim& claim : claims) {
    if (planted == Plant::writers_share_locks) claim.mode = lock::Mode::shared;
  }
  real_request(table, task, std::move(claims), now, deadline);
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
  const bool skips = planted == Plant::intent_is_not_flushed && task.progress && task.progress->done > 0;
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
// clang-format on

}  // namespace interlock::simulation
