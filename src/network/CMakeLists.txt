interlock_library(network interlock::region)
replaced_in_simulation(draft.cpp)
