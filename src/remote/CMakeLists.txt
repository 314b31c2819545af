interlock_library(remote interlock::device)
