#include "tests/simulation/plants.hpp"

namespace interlock::simulation {

std::span<const Planting> all_plants() {
  using enum Plant;
  static constexpr Planting kAll[] = {
      {writers_share_locks, "locking: writers share their locks", "and still has"},
      {held_task_unlocks, "locking: a held task lets go of its locks", "and still has"},
      {restart_forgets_locks, "locking: a restart forgets the locks of held tasks", "and still has"},
      {waits_never_end, "locking: waits have no timeout", "past its timeout"},
      {locks_outlive_their_task, "locking: an aborted task keeps its locks", "a lock is still held"},
      {snapshot_shows_draft, "reading: a snapshot shows uncommitted writes", "a snapshot shows"},
      {task_misses_own_writes, "reading: a task does not see its own writes", "reads"},
      {empty_region_passes, "reading: a region may match nothing", "matches nothing"},
      {intent_is_not_flushed, "journal: a write starts before its intent is flushed",
       "and is not on the disk"},
      {decision_is_not_flushed, "journal: a push is confirmed before the decision is flushed",
       "before the decision"},
      {saved_state_is_not_journalled, "journal: what was saved is left out", "what was saved is not"},
      {saved_state_is_shown, "journal: what was saved is among the commands", "a secret is stored"},
      {refused_write_is_acknowledged, "journal: a refused write is acknowledged", "reported as going on"},
      {recovery_forgets_doubt, "journal: an operation in doubt is read back as failed", "after a crash"},
      {dry_run_is_real, "writing: a dry run is a real one", "writes to a device"},
      {dry_run_is_real, "writing: and it commits", "is a dry run, and stores"},
      {write_ignores_failures, "writing: waves go on after a failure", "goes on after a failure"},
      {write_ignores_cap, "writing: waves grow past the cap", "devices at once"},
      {failed_write_commits, "ending: a task commits after a failed write", "where its write failed"},
      {touched_task_is_aborted, "ending: a task that touched a device is aborted", "has touched a device"},
      {untouched_task_is_held, "ending: a task that touched none is held", "began no write"},
      {held_task_rolls_back, "ending: a held task is rolled back unasked", "unasked"},
      {release_marks_nothing, "ending: a release does not mark a configuration", "not marked out of sync"},
      {release_marks_nothing, "ending: nor a drain in doubt", "record denies that"},
      {release_marks_nothing, "ending: nor an operation in doubt", "may be running"},
      {release_loses_writes, "ending: a release loses writes", "loses its write"},
      {commit_keeps_links, "ending: a commit leaves a removed device's links", "has lost an end"},
      {commit_loses_resources, "ending: a commit loses a service instance", "the server and the disk differ"},
      {commit_loses_resources, "ending: and its ports stay behind", "the services ask for"},
      {plan_runs_forwards, "rollback: steps are undone first to last", "and found"},
      {plan_skips_failed_steps, "rollback: a step that failed is not undone", "its plan leaves out"},
      {plan_drops_its_last_step, "rollback: a long plan loses its last step", "and found"},
      {failed_undoing_passes, "rollback: an undoing that failed counts as done", "and found"},
      {doubt_is_not_probed, "rollback: an operation in doubt is taken to have ended", "is running there"},
      {restart_swaps_functions, "rollback: a restart gives a task other functions",
       "has not kept the functions"},
      {rules_ignore_other_tasks, "rules: a count ignores other tasks' unfinished work",
       "of the spines serve"},
      {rules_ignore_other_tasks, "rules: so does a rule on the topology", "is cut off"},
      {rules_pass_everything, "rules: nothing is refused", "are primary"},
  };
  return kAll;
}

}  // namespace interlock::simulation
