interlock_library(workflow interlock::client interlock::device interlock::planner interlock::rules)
