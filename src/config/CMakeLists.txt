interlock_library(config interlock::remote)
