interlock_library(remote interlock::device interlock::yang)
