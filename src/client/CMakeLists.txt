interlock_library(client interlock::http interlock::workspace)
