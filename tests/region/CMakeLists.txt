interlock_test(region interlock::region fa)
