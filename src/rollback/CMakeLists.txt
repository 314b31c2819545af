interlock_library(rollback interlock::base)
