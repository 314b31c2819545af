interlock_library(upkeep interlock::device interlock::store)
