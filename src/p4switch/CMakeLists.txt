interlock_library(p4switch interlock::p4 interlock::remote)
