interlock_library(xpath interlock::base)
