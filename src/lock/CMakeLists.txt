interlock_library(lock interlock::region)
replaced_in_simulation(table.cpp)
