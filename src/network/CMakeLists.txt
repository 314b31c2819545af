interlock_library(network interlock::region)
