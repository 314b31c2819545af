interlock_library(engine interlock::device interlock::lock interlock::store)
replaced_in_simulation(admission.cpp core.cpp ending.cpp fan_out.cpp journal_format.cpp selection.cpp settlement.cpp)
