#pragma once

#include <span>
#include <string_view>

// Faults that can be planted in the engine, to show that the checker would catch them. The shipped program
// has no trace of them.

namespace interlock::simulation {

enum class Plant {
  none,
  writers_share_locks,
  held_task_unlocks,
  restart_forgets_locks,
  waits_never_end,
  locks_outlive_their_task,
  snapshot_shows_draft,
  task_misses_own_writes,
  empty_region_passes,
  intent_is_not_flushed,
  decision_is_not_flushed,
  saved_state_is_not_journalled,
  saved_state_is_shown,
  refused_write_is_acknowledged,
  recovery_forgets_doubt,
  dry_run_is_real,
  write_ignores_failures,
  write_ignores_cap,
  failed_write_commits,
  touched_task_is_aborted,
  untouched_task_is_held,
  held_task_rolls_back,
  release_marks_nothing,
  release_loses_writes,
  commit_keeps_links,
  commit_loses_resources,
  plan_runs_forwards,
  plan_skips_failed_steps,
  plan_drops_its_last_step,
  failed_undoing_passes,
  doubt_is_not_probed,
  restart_swaps_functions,
  rules_ignore_other_tasks,
  rules_pass_everything,
};

inline Plant planted = Plant::none;

struct Planting {
  Plant plant;
  std::string_view name;
  std::string_view breach;  // Words of the check that must catch it.
};

std::span<const Planting> all_plants();

}  // namespace interlock::simulation
