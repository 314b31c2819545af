interlock_test(base interlock::base)
