interlock_library(engine interlock::device interlock::lock interlock::store)
