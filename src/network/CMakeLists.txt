interlock_library(network interlock::base)
