interlock_library(plugin interlock::config interlock::remote)
