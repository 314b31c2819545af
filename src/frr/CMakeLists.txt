interlock_library(frr interlock::config)
