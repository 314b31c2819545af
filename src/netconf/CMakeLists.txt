interlock_library(netconf interlock::plugin interlock::remote interlock::yang)
