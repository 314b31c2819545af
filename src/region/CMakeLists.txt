interlock_library(region interlock::base)
