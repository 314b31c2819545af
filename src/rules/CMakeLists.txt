interlock_library(rules interlock::base interlock::network interlock::sfp)
