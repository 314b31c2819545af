interlock_library(lab interlock::client interlock::frr)
