interlock_library(sfp interlock::base interlock::network interlock::region)
