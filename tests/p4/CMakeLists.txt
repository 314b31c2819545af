interlock_test(p4 interlock::p4)
