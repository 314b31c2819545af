interlock_library(schedule interlock::lock)
