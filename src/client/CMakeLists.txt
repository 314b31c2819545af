interlock_library(client interlock::workspace)
