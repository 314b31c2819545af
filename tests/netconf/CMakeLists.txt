interlock_test(netconf interlock::netconf)
