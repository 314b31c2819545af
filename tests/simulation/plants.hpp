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
  intent_is_not_flushed,
  saved_state_is_not_journalled,
  refused_write_is_acknowledged,
  plan_runs_forwards,
  plan_skips_failed_steps,
  plan_drops_its_last_step,
  doubt_is_not_probed,
  rules_ignore_other_tasks,
};

inline Plant planted = Plant::none;

struct Planting {
  Plant plant;
  std::string_view name;
};

std::span<const Planting> all_plants();

}  // namespace interlock::simulation
