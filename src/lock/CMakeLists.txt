interlock_library(lock interlock::region)
