interlock_library(rollback interlock::base)
replaced_in_simulation(plan.cpp)
