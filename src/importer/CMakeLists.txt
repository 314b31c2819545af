interlock_library(importer interlock::engine interlock::formats interlock::network)
