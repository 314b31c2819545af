interlock_library(rollout interlock::base interlock::client interlock::fabric)
