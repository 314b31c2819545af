interlock_library(atlas interlock::config interlock::network interlock::rollout)
