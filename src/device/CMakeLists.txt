interlock_library(device interlock::network interlock::rollback)
