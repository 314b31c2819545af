interlock_library(planner interlock::base interlock::sfp Threads::Threads)
