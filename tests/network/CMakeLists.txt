interlock_test(network interlock::network)
