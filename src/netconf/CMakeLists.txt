interlock_library(netconf interlock::remote interlock::yang)
