interlock_library(workspace interlock::base)
