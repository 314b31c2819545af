interlock_library(sim interlock::device interlock::store)
