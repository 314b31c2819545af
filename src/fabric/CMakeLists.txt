interlock_library(fabric interlock::base)
